/** A stretch of text to remove. */
export interface Span {
  start: number;
  end: number;
  rule: string;
  /** For a folder's name: what stands in its place, so that the path stays a path. */
  standIn?: string;
}

/** The matches of a global pattern; where it has a group, the first group, which must end the match. */
export function spansOf(
  text: string,
  pattern: RegExp,
  rule: string,
  accept?: (value: string) => boolean,
): Span[] {
  const spans: Span[] = [];
  for (let match = matchAt(pattern, text, 0); match; match = pattern.exec(text)) {
    const value = match[1] ?? match[0];
    const end = match.index + match[0].length;
    if (!accept || accept(value)) spans.push({ start: end - value.length, end, rule });
  }
  return spans;
}

export function shifted(spans: Span[], by: number): Span[] {
  return spans.map((span) => ({ ...span, start: span.start + by, end: span.end + by }));
}

/** In order and without overlaps. Of spans that start together, the one listed first gives its name. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (!last || span.start >= last.end) result.push({ ...span });
    else {
      last.end = Math.max(last.end, span.end);
      if (last.standIn && !span.standIn) Object.assign(last, { rule: span.rule, standIn: undefined });
    }
  }
  return result;
}

/** A span's part on each of its lines, so that removing it keeps line ends and indentation. */
export function byLine(text: string, span: Span): Span[] {
  return [...text.slice(span.start, span.end).matchAll(/\S[^\r\n]*/g)].map((line) => {
    const start = span.start + line.index;
    return { ...span, start, end: start + line[0].length };
  });
}

/** What a sticky pattern matches at a position. */
export function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

/** Where the run of `allowed` characters that ends at `position` starts, looking back at most `limit`. */
export function runStart(text: string, position: number, allowed: RegExp, limit: number): number {
  let start = position;
  while (start > 0 && position - start < limit && allowed.test(text.charAt(start - 1))) start--;
  return start;
}
