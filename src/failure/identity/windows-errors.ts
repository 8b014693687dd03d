const NOT_FOUND = 'No such file or directory';

// Windows words an error in the user's language, so the rules go by its number.
const RULES: [pattern: RegExp, linux: string][] = [
  [/\[WinError [23]\] [^:]{1,200}/, `[Errno 2] ${NOT_FOUND}`],
  [/\[WinError (?:80|183)\] [^:]{1,200}/, '[Errno 17] File exists'],
  [/code: [23], kind: NotFound, message: "[^"]{1,200}"/, `code: 2, kind: NotFound, message: "${NOT_FOUND}"`],
  [/The system cannot find the (?:file|path) specified\. \(os error [23]\)/, `${NOT_FOUND} (os error 2)`],
];

/** A file error of Windows as Linux words it, so that a replay can show the same failure. */
export function inLinuxWords(line: string): string {
  const worded = RULES.reduce((text, [pattern, linux]) => text.replace(pattern, linux), line);
  return /\[Errno (?:2|17)\] /.test(worded) ? worded.replaceAll('\\\\', '/') : worded;
}
