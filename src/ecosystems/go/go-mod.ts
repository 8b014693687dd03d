/** What twin reads of a `go.mod` or a `go.work`, which share one syntax. */
export interface GoFile {
  go?: string;
  toolchain?: string;
  require: { path: string; version: string }[];
  exclude: { path: string; version: string }[];
  replace: Replacement[];
  use: string[];
}

export interface Replacement {
  path: string;
  /** Absent when every version is replaced. */
  version?: string;
  target: string;
  /** Absent when the target is a folder. */
  targetVersion?: string;
}

const TOKEN = /\/\/.*|"[^"]*"|`[^`]*`|=>|[()]|(?:(?!\/\/|=>)[^\s()])+/g;

export function parseGoFile(text: string): GoFile {
  const file: GoFile = { require: [], exclude: [], replace: [], use: [] };
  let block: string | undefined;
  for (const line of text.split('\n')) {
    const words = (line.trim().match(TOKEN) ?? [])
      .filter((word) => !word.startsWith('//'))
      .map((word) => word.replace(/^["`]|["`]$/g, ''));
    if (words.at(-1) === ')') block = undefined;
    else if (words[1] === '(') block = words[0];
    else if (words.length > 0) addDirective(file, block ? [block, ...words] : words);
  }
  return file;
}

function addDirective(file: GoFile, [verb, path, ...rest]: string[]): void {
  if (path === undefined) return;
  const arrow = rest.indexOf('=>');
  const target = rest[arrow + 1];
  if (verb === 'go' || verb === 'toolchain') file[verb] = path;
  else if (verb === 'use') file.use.push(path);
  else if ((verb === 'require' || verb === 'exclude') && rest[0]) file[verb].push({ path, version: rest[0] });
  else if (verb === 'replace' && arrow !== -1 && target) {
    file.replace.push({
      path,
      version: arrow === 1 ? rest[0] : undefined,
      target,
      targetVersion: rest[arrow + 2],
    });
  }
}
