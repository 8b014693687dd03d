/**
 * Some of the CPUs that a process's `/proc` status allows, as `taskset` takes them, from a random start so
 * that machines spread over them. Nothing when it has no more than that many.
 */
export function cpusIn(status: string, count: number): string | undefined {
  const ranges = /^Cpus_allowed_list:\s*(\S+)/m.exec(status)?.[1] ?? '0';
  const cpus = ranges.split(',').flatMap((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
  });
  if (count >= cpus.length) return undefined;
  const start = Math.floor(Math.random() * cpus.length);
  return [...cpus, ...cpus].slice(start, start + count).join(',');
}
