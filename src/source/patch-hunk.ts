import { TwinError } from '../support/errors.js';

export const HUNK_HEADER = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

const BLANK = /^\r?$/;
const MARKED = /^(?:[-+ \\]|\r?$)/;
const CHANGE = /^[-+]/;
/** A list item or a rule, which prose shares with a removed line. */
const PROSE = /^(?:- \S|-{2,} ?\r?$)/;
/** What starts the next file or commit, or closes a block of Markdown. */
const BOUNDARY = /^(?:diff |Index: |index |Only in |Binary files |From \w+ |commit \w+|```|~~~)/;

/**
 * People and models miscount a hunk's lines, and git drops what lies past the count. So its lines say
 * where it ends. Blank lines and lists can belong to it or to prose after it, which only the file can tell.
 */
export interface Hunk {
  /** The index of its `@@` line. */
  line: number;
  /** Each index before which it may end, the longest reading first. */
  ends: number[];
  /** The reading to take when the file fits none. */
  likelyEnd: number;
}

export function hunkAt(lines: string[], line: number): Hunk {
  const start = line + 1;
  const isBlank = (at: number): boolean => BLANK.test(lines[at] ?? 'none');
  let limit = start;
  while (MARKED.test(lines[limit] ?? 'none') && !startsPart(lines, limit) && !isSignature(lines, limit))
    limit++;
  const counted = countedEnd(lines, line, limit);
  refuseStrayChanges(lines, line, limit);

  let [changesEnd, proseStart] = [start, limit];
  for (let at = start; at < limit; at++) {
    const text = lines[at] ?? '';
    if (PROSE.test(text) && (proseStart < at || at === counted || isBlank(at - 1)))
      proseStart = Math.min(proseStart, at);
    else if (/^[-+\\]/.test(text)) [changesEnd, proseStart] = [at + 1, limit];
  }
  const withoutBlanks = (end: number): number => {
    let at = end;
    while (at > changesEnd && isBlank(at - 1)) at--;
    return at;
  };
  const ends = [withoutBlanks(limit), withoutBlanks(proseStart)];
  for (let at = changesEnd; at < proseStart; at++) if (isBlank(at)) ends.push(withoutBlanks(at));
  // A list whose first item is in the file is no prose, even if the rest is stale.
  if (proseStart < limit) ends.push(proseStart + 1);
  const isCounted = counted !== null && counted >= changesEnd;
  if (isCounted) ends.push(counted);
  // To git, a hunk with no context after it lies at the end of its file.
  else if (isBlank(changesEnd) && sizeOf(lines.slice(start, changesEnd)).old > 0) ends.push(changesEnd + 1);
  return {
    line,
    ends: [...new Set(ends)].sort((a, b) => b - a),
    likelyEnd: isCounted ? counted : withoutBlanks(limit),
  };
}

/** The hunk's lines under a header that counts them. `readFile` gives the text that it edits. */
export async function readHunk(
  lines: string[],
  { line, ends, likelyEnd }: Hunk,
  readFile: () => Promise<string>,
): Promise<{ header: string; content: string[] }> {
  const contentTo = (end: number): string[] => lines.slice(line + 1, end);
  const file = ends.length > 1 ? await readFile() : null;
  const fitting = file === null ? undefined : ends.find((end) => holdsOldSide(file, contentTo(end)));
  const content = contentTo(fitting ?? likelyEnd);
  const size = sizeOf(content);
  const [, from, , to] = HUNK_HEADER.exec(lines[line] ?? '') ?? [];
  return { header: `@@ -${from},${size.old} +${to},${size.new} @@`, content };
}

/** Whether a hunk, or a file's `---` and `+++` lines with a hunk below, start here. */
function startsPart(lines: string[], at: number): boolean {
  const [first = '', second = '', third = ''] = lines.slice(at, at + 3);
  return (
    HUNK_HEADER.test(first) ||
    (first.startsWith('--- ') && second.startsWith('+++ ') && third.startsWith('@@'))
  );
}

/** The line above the signature of a mail. */
function isSignature(lines: string[], at: number): boolean {
  const next = lines[at + 1] ?? '';
  return /^-- ?\r?$/.test(lines[at] ?? '') && !MARKED.test(next) && !BOUNDARY.test(next) && next[0] !== '@';
}

/** Where the hunk ends by its header's counts, or null when its lines never add up to them. */
function countedEnd(lines: string[], line: number, limit: number): number | null {
  const left = declaredSize(lines[line] ?? '');
  let at = line + 1;
  for (; at < limit && (left.old > 0 || left.new > 0 || lines[at]?.startsWith('\\')); at++) {
    const size = sizeOf([lines[at] ?? '']);
    left.old -= size.old;
    left.new -= size.new;
  }
  return left.old === 0 && left.new === 0 ? at : null;
}

/** A line that lost its mark cuts a hunk in two, and git would pass over the second half. */
function refuseStrayChanges(lines: string[], line: number, limit: number): void {
  const isInGap = (at: number): boolean =>
    at < lines.length && !startsPart(lines, at) && !BOUNDARY.test(lines[at] ?? '') && !isSignature(lines, at);
  if (!isInGap(limit)) return;
  const [declared, size] = [declaredSize(lines[line] ?? ''), sizeOf(lines.slice(line + 1, limit))];
  const last = lines[limit - 1] ?? '';
  let isCut = size.old === declared.old && size.new < declared.new && !BLANK.test(last) && !PROSE.test(last);
  for (let at = limit; !isCut && isInGap(at); at++) {
    const text = lines[at] ?? '';
    isCut = CHANGE.test(text) && !/^(?:[-+] \S|--|->)/.test(text);
  }
  if (!isCut) return;
  throw new TwinError('invalid-patch', `line ${limit + 1} of the patch breaks off a hunk that goes on`, {
    hint: 'Each line of a hunk starts with a space, + or -, and each hunk with @@ -line,count +line,count @@.',
  });
}

function declaredSize(header: string): { old: number; new: number } {
  const [, , old = 1, , added = 1] = HUNK_HEADER.exec(header) ?? [];
  return { old: Number(old), new: Number(added) };
}

function sizeOf(content: string[]): { old: number; new: number } {
  return {
    old: content.filter((text) => !/^[+\\]/.test(text)).length,
    new: content.filter((text) => !/^[-\\]/.test(text)).length,
  };
}

function holdsOldSide(file: string, content: string[]): boolean {
  const old = content.filter((text) => !/^[+\\]/.test(text)).map((text) => `${text.slice(1)}\n`);
  const wanted = new TextDecoder().decode(Buffer.from(old.join(''), 'latin1'));
  const asLines = (text: string): string => `\n${text}`.replace(/\r+\n/g, '\n').replace(/(?<!\n)$/, '\n');
  return asLines(file).includes(asLines(wanted));
}
