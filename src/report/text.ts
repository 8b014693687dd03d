import { printable } from '../support/printable.js';

export type Colour = 'green' | 'red' | 'yellow' | 'dim' | 'bold';
export type Paint = (colour: Colour, text: string) => string;

export const unpainted: Paint = (_colour, text) => text;

/** A stranger's text on one line, where it cannot pose as a line of twin's. */
export function oneLine(text: string): string {
  return printable(text)
    .split(/[\n\u2028\u2029]/)
    .map((line) => line.trim())
    .filter(Boolean)
    .join(' ');
}

export function shortLine(text: string, limit = 300): string {
  const line = oneLine(text);
  return line.length > limit ? `${line.slice(0, limit)}…` : line;
}

/** A stranger's text as lines that all start with `prefix`. */
export function indented(text: string, prefix: string): string[] {
  const body = printable(text).trimEnd();
  return body ? body.split(/[\n\u2028\u2029]/).map((line) => `${prefix}${line}`.trimEnd()) : [];
}

export function seconds(durationMs: number): string {
  return `${(durationMs / 1000).toFixed(1)}s`;
}

/** A heading above its lines, or nothing when there are none. */
export function section(heading: string, lines: string[]): string {
  return lines.length > 0 ? [heading, ...lines].join('\n') : '';
}
