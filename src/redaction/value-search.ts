import type { KnownValue } from './known-values.js';
import { looksRandom } from './looks.js';
import { matchAt, runStart, type Span } from './span.js';

const GRAM = 4;
/** Any six characters in a row hold a gram that starts at a multiple of three. */
const STRIDE = 3;
const TABLE_BITS = 18;
const MAX_PLACES = 64;
/** So much of a random value is removed even where the rest was cut off. */
const MIN_FRAGMENT = 10;
const LINE_BREAK = /\r?\n[ \t]{0,40}/y;

interface Place {
  known: KnownValue;
  offset: number;
}

/** Finds any number of values in one pass: it samples the text, and grows a match from each hit. */
export function createValueSearch(values: KnownValue[]): (text: string) => Span[] {
  if (values.length === 0) return () => [];
  const occupied = new Uint8Array(2 ** TABLE_BITS);
  const places = new Map<number, Place[]>();
  for (const known of values) {
    const seen = new Map<number, number>();
    const bytes = lowBytes(known.text);
    for (let offset = 0; offset + GRAM <= known.text.length; offset++) {
      const slot = slotAt(bytes, offset);
      const list = places.get(slot) ?? [];
      const repeats = seen.get(slot) ?? 0;
      // A value's first grams always count, so that a whole value is never missed.
      if (offset < STRIDE || (repeats < STRIDE && list.length < MAX_PLACES)) list.push({ known, offset });
      seen.set(slot, repeats + 1);
      places.set(slot, list);
      occupied[slot] = 1;
    }
  }
  return (text) => {
    const spans: Span[] = [];
    const bytes = lowBytes(text);
    const reached = new Map<KnownValue, number>();
    for (let at = nextHit(bytes, 0, occupied); at >= 0; at = nextHit(bytes, at + STRIDE, occupied)) {
      for (const place of places.get(slotAt(bytes, at)) ?? []) {
        if (at < (reached.get(place.known) ?? 0)) continue;
        const span = grow(text, at, place);
        if (!span) continue;
        spans.push(span);
        reached.set(place.known, span.end);
      }
    }
    return spans;
  };
}

/** One byte for each character: enough to sample by, and much quicker to read than a string. */
function lowBytes(text: string): DataView {
  const { buffer, byteOffset, length } = Buffer.from(text, 'latin1');
  return new DataView(buffer, byteOffset, length);
}

function nextHit(bytes: DataView, from: number, occupied: Uint8Array): number {
  for (let at = from, last = bytes.byteLength - GRAM; at <= last; at += STRIDE) {
    if (occupied[slotAt(bytes, at)] === 1) return at;
  }
  return -1;
}

function slotAt(bytes: DataView, at: number): number {
  return Math.imul(bytes.getInt32(at, true), 0x61c88647) >>> (32 - TABLE_BITS);
}

/** Extends a hit both ways, across the line breaks that wrapping put in. */
function grow(text: string, at: number, { known, offset }: Place): Span | null {
  const value = known.text;
  if (!text.startsWith(value.slice(offset, offset + GRAM), at)) return null;
  let start = at;
  let end = at;
  let first = offset;
  let last = offset;
  while (last < value.length) {
    const next = text[end] === value[last] ? end : end + (matchAt(LINE_BREAK, text, end)?.[0].length ?? 0);
    if (text[next] !== value[last]) break;
    end = next + 1;
    last++;
  }
  while (first > 0) {
    const previous = text[start - 1] === value[first - 1] ? start : beforeLineBreak(text, start);
    if (text[previous - 1] !== value[first - 1]) break;
    start = previous - 1;
    first--;
  }
  const isSecret =
    last - first === value.length
      ? !isInsideWord(text, start, end, value)
      : isTelling(value.slice(first, last));
  return isSecret ? { start, end, rule: known.rule } : null;
}

function beforeLineBreak(text: string, position: number): number {
  const lineStart = runStart(text, position, /[ \t]/, 40);
  if (text[lineStart - 1] !== '\n') return position;
  return lineStart - (text[lineStart - 2] === '\r' ? 2 : 1);
}

/** A short word or number that is a secret may also be part of an innocent one. */
function isInsideWord(text: string, start: number, end: number, value: string): boolean {
  const kind = /^\d{1,7}$/.test(value) ? /[\da-f]/ : /^[a-z]{1,7}$/.test(value) ? /[a-z]/ : null;
  return (
    kind !== null &&
    (kind.test(text.charAt(end)) || (kind.test(text.charAt(start - 1)) && text[start - 2] !== '\\'))
  );
}

function isTelling(fragment: string): boolean {
  return fragment.length >= MIN_FRAGMENT && !/[\s:.]|^(.)\1{5}/.test(fragment) && looksRandom(fragment);
}
