import { HUNK_HEADER, type Hunk, hunkAt } from './patch-hunk.js';

/** Where things are in a patch's lines. */
export interface Outline {
  files: FileEdit[];
  /** The files that it renames or copies. These names never have a prefix. */
  sources: string[];
  /** How many parts of each name are a prefix, when git made the patch. */
  gitStrip: number | null;
}

interface FileEdit {
  /** The number of its `---` line. */
  line: number;
  /** As written, prefix included. Null for `/dev/null`. */
  from: string | null;
  to: string | null;
  hunks: Hunk[];
}

export function outlineOf(lines: string[]): Outline {
  const outline: Outline = { files: [], sources: [], gitStrip: null };
  let hunkEnd = 0;
  for (const [at, line] of lines.entries()) {
    if (at < hunkEnd) continue;
    const next = lines[at + 1] ?? '';
    const file = outline.files.at(-1);
    if (file && HUNK_HEADER.test(line)) {
      const hunk = hunkAt(lines, at);
      file.hunks.push(hunk);
      hunkEnd = hunk.likelyEnd;
    } else if (line.startsWith('--- ') && next.startsWith('+++ ')) {
      outline.files.push({ line: at, from: nameIn(line.slice(4)), to: nameIn(next.slice(4)), hunks: [] });
    } else if (line.startsWith('diff --git '))
      outline.gitStrip ??= stripOf(line, lines.slice(at + 1, at + 6));
    else if (/^(?:rename|copy) from /.test(line)) outline.sources.push(nameIn(afterVerb(line)) ?? '');
  }
  return outline;
}

/** With `--no-prefix`, git's first line holds the bare names: one name twice, or those of a rename. */
function stripOf(header: string, following: string[]): number {
  const names = header.slice('diff --git '.length);
  const moved = following.filter((line) => /^(?:rename|copy) (?:from|to) /.test(line)).map(afterVerb);
  const half = names.slice(0, names.length >> 1);
  return names === `${half} ${half}` || names === moved.join(' ') ? 0 : 1;
}

function afterVerb(line: string): string {
  return line.replace(/^\w+ \w+ /, '');
}

function nameIn(written: string): string | null {
  const name = written.replace(/\t.*/s, '');
  const unquoted = name.startsWith('"')
    ? name
        .slice(1, -1)
        .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : code,
        )
    : name;
  return name === '/dev/null' ? null : Buffer.from(unquoted, 'latin1').toString();
}
