const KEPT = 8;

/** Remembers the last few results. Comparing a large text is much quicker than hashing or parsing it. */
export function memoiseByText<Options, Result>(
  compute: (text: string, options: Options) => Result,
): (text: string, options: Options) => Result {
  let recent: { text: string; key: string; result: Result }[] = [];
  return (text, options) => {
    const key = JSON.stringify(options);
    const entry = recent.find((each) => each.key === key && each.text === text) ?? {
      text,
      key,
      result: compute(text, options),
    };
    recent = [entry, ...recent.filter((each) => each !== entry)].slice(0, KEPT);
    return entry.result;
  };
}

/** What `cache` holds for a key, made on first use. */
export function once<T>(cache: Map<string, T>, key: string, make: () => T): T {
  const known = cache.get(key);
  if (known !== undefined) return known;
  const value = make();
  cache.set(key, value);
  return value;
}
