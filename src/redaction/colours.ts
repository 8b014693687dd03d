import type { Span } from './span.js';

// Also as JSON and string literals print them.
const COLOUR_CODE = /\x1b(?:\[[\d;:?]{0,40}[A-Za-z]|\(B)|\\(?:u001[bB]|x1[bB]|033)\[[\d;]{0,40}m/g;

/** Searches the text without its colour codes, and gives the ordered spans in the text as it is. */
export function throughColours(text: string, find: (plain: string) => Span[]): Span[] {
  const plain = text.replace(COLOUR_CODE, '');
  const spans = find(plain);
  if (plain.length === text.length || spans.length === 0) return spans;
  const codes = text.matchAll(COLOUR_CODE);
  let code = codes.next().value;
  let skipped = 0;
  const original = (position: number): number => {
    while (code && code.index <= position + skipped) {
      skipped += code[0].length;
      code = codes.next().value;
    }
    return position + skipped;
  };
  return spans.map((span) => ({ ...span, start: original(span.start), end: original(span.end - 1) + 1 }));
}
