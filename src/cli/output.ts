import { styleText } from 'node:util';
import { type Paint, unpainted } from '../report/text.js';

/** Writes a report to stdout. */
export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  // JSON leaves C1 controls and direction marks as they are, and a terminal would obey them.
  const unsafe = /[\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  print(JSON.stringify(value, null, 2).replace(unsafe, escaped));
}

/** Whether colour and spinners may be written to this stream. */
export function isFancy(stream: NodeJS.WriteStream): boolean {
  return Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== 'dumb';
}

export function paintFor(stream: NodeJS.WriteStream): Paint {
  return isFancy(stream) ? (colour, text) => styleText(colour, text, { validateStream: false }) : unpainted;
}
