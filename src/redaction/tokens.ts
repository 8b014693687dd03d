import { looksRandom, wordShare } from './looks.js';
import { matchAt, runStart, type Span } from './span.js';
import { VENDOR_SHAPES } from './vendors.js';

// `\n` and `%20` end a word too, though they end in a letter or digit.
const WORD_START = String.raw`(?<![A-Za-z\d](?<!\\[nrt]|%[\dA-F]{2}))`;
const SHAPES = Object.entries(VENDOR_SHAPES).map(([rule, shape]) => ({
  rule,
  pattern: new RegExp(shape.source.replace(/(?<=^|\|)\\b/g, WORD_START), 'y'),
}));
const ANY_SHAPE = new RegExp(SHAPES.map(({ pattern }) => pattern.source).join('|'), 'g');

const LONG_WORD = 16;
const IN_WORD = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w-]/.test(String.fromCharCode(code))),
);
const TOKEN_CHARACTER = /[\w.+/=~:%$!\\-]/;
const REST_OF_TOKEN = /[\w.+/=~:%$!-]{0,8192}/y;
const MAX_TOKEN = 8192;
const LINE_JOINT =
  /\n(?<=[\w.-]\r?\n)(?= {0,16}(?=[\w.-]{5})[\w.-]{1,12}[A-Z\d])(?:(?<=[\w.-]{8}\r?\n)|(?= {0,16}[\w.-]{8}))/g;
const CONTINUATION = /\r?\n {0,16}([\w.-]{1,400})/y;
const AWS_SECRET = /(?<![\w+/])[A-Za-z\d+/]{40}(?![\w+/=])/;

/** Vendors' tokens. Only the surroundings of a long word with digits or capitals meet the full list. */
export function findTokens(text: string): Span[] {
  const spans: Span[] = [];
  let searchedTo = 0;
  for (const { word, index } of longWords(text)) {
    if (index < searchedTo || !isMixed(word)) continue;
    const start = runStart(text, index, TOKEN_CHARACTER, 64);
    const wordEnd = index + Math.min(word.length, MAX_TOKEN);
    searchedTo = wordEnd + (matchAt(REST_OF_TOKEN, text, wordEnd)?.[0].length ?? 0);
    spans.push(...shapesIn(text.slice(start, searchedTo), start));
  }
  return [...spans, ...findWrapped(text), ...spans.flatMap((span) => awsSecretBeside(text, span))];
}

/** Looks at the far end of where a long word could be, and so skips most of ordinary text unread. */
function longWords(text: string): { word: string; index: number }[] {
  const words: { word: string; index: number }[] = [];
  for (let index = 0; index + LONG_WORD <= text.length; ) {
    let start = index + LONG_WORD;
    while (start > index && isInWord(text.charCodeAt(start - 1))) start--;
    if (start > index) {
      index = start;
      continue;
    }
    let end = index + LONG_WORD;
    while (end < text.length && isInWord(text.charCodeAt(end))) end++;
    words.push({ word: text.slice(index, end), index });
    index = end + 1;
  }
  return words;
}

function isInWord(code: number): boolean {
  return code < 128 && IN_WORD[code] === 1;
}

function shapesIn(text: string, offset: number): Span[] {
  const spans: Span[] = [];
  for (let match = matchAt(ANY_SHAPE, text, 0); match; match = ANY_SHAPE.exec(text)) {
    const { 0: token, index } = match;
    if ((/[a-z]/.test(token) && wordShare(token) > 0.88) || /EXAMPLE|x{12}|X{12}/.test(token)) continue;
    const rule = SHAPES.find(({ pattern }) => matchAt(pattern, text, index))?.rule ?? 'api-token';
    spans.push({ start: offset + index, end: offset + index + token.length, rule });
  }
  return spans;
}

/** Tokens that a terminal or a logger broke over lines. */
function findWrapped(text: string): Span[] {
  const spans: Span[] = [];
  let searchedTo = 0;
  for (const { index } of text.matchAll(LINE_JOINT)) {
    if (index < searchedTo) continue;
    const lineEnd = text[index - 1] === '\r' ? index - 1 : index;
    const following = continuations(text, lineEnd);
    if (following.length === 0) continue;
    const start = runStart(text, lineEnd, /[\w.-]/, 400);
    const pieces = [{ start, text: text.slice(start, lineEnd) }, ...following];
    const joined = pieces.map((piece) => piece.text).join('');
    searchedTo = pieces.at(-1)?.start ?? 0;
    if (!isMixed(joined)) continue;
    const positionOf = (offset: number): number => {
      let rest = offset;
      for (const piece of pieces) {
        if (rest < piece.text.length) return piece.start + rest;
        rest -= piece.text.length;
      }
      return searchedTo;
    };
    for (const span of shapesIn(joined, 0)) {
      spans.push({ ...span, start: positionOf(span.start), end: positionOf(span.end - 1) + 1 });
    }
  }
  return spans;
}

/** The first words of the following lines, for as long as they could be the rest of a token. */
function continuations(text: string, lineEnd: number): { start: number; text: string }[] {
  const pieces: { start: number; text: string }[] = [];
  let end = lineEnd;
  while (end - lineEnd < MAX_TOKEN) {
    const [whole, word] = matchAt(CONTINUATION, text, end) ?? [];
    if (!whole || !word || !couldEndToken(word)) break;
    end += whole.length;
    pieces.push({ start: end - word.length, text: word });
  }
  return pieces;
}

// A short end is left: it gives nothing away, and is more often the next line's own first word.
function couldEndToken(word: string): boolean {
  return (
    word.length >= 5 &&
    !/^[\d.T-]+$|^[A-Z]?[a-z]+$/.test(word) &&
    (looksRandom(word) || /^\w*[a-z]\d+[A-Z]/.test(word) || (word.length >= 16 && wordShare(word) < 0.88))
  );
}

/** AWS's secret half has no prefix, but travels with the half that has. */
function awsSecretBeside(text: string, key: Span): Span[] {
  const match = key.rule === 'aws-key' && AWS_SECRET.exec(text.slice(key.end, key.end + 160));
  if (!match || /^[\da-f]+$/.test(match[0]) || !looksRandom(match[0])) return [];
  return [{ start: key.end + match.index, end: key.end + match.index + match[0].length, rule: key.rule }];
}

function isMixed(word: string): boolean {
  return /^(?:[^A-Z\d]*[A-Z\d]){3}/.test(word);
}
