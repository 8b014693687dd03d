import { posix } from 'node:path';

/** The name of a program, however its platform spells it: `python` for `C:\Python312\Python.exe`. */
export function programName(word = ''): string {
  return (word.split(/[/\\]/).at(-1) ?? '').toLowerCase().replace(/\.(?:exe|cmd|bat|ps1)$/, '');
}

/** A folder of the repository and those above it, ending with the root, `.`. One outside it gives the root alone. */
export function ancestorsOf(folder: string): string[] {
  const parts = posix.normalize(folder).replace(/\/$/, '').split('/');
  if (['', '.', '..'].includes(parts[0] ?? '')) return ['.'];
  return [...parts.map((_, up) => parts.slice(0, parts.length - up).join('/')), '.'];
}
