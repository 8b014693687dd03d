import type { TerminalSize } from '../../backend.js';
import type { Row } from './screen.js';

export function moveTo(row: number, column = 0): string {
  return `\x1b[${row + 1};${column + 1}H`;
}

/**
 * What turns a window that shows `shown` into one that shows `wanted`. Rows beyond the window's height
 * scroll it, so the first ones end up in its scrollback. A row that `shown` lacks may hold anything.
 */
export function redraw(shown: Row[], wanted: Row[], window: TerminalSize): string {
  let erasing = '';
  let drawing = '';
  let lastDrawn: number | undefined;
  for (const [start, rows] of linesOf(wanted)) {
    if (rows.every((row, at) => isSame(row, shown[start + at]))) continue;
    for (let at = start; at < Math.min(start + rows.length, window.rows); at++) {
      // Erasing a whole row would also cut it from the start of its line, up in the scrollback.
      const erase = at === 0 && wanted[0]?.isWrapped ? `\x1b[${window.columns}X` : '\x1b[2K';
      if (shown[at]?.text !== '') erasing += moveTo(at) + erase;
    }
    if (lastDrawn === start - 1) drawing += '\r\n';
    else drawing += start < window.rows ? moveTo(start) : `${moveTo(window.rows - 1)}\n`;
    drawing += rows.map(({ text }) => text).join('');
    lastDrawn = start + rows.length - 1;
  }
  return erasing + drawing;
}

/** Rows that wrap are drawn in one go, so that the viewer copies them as one line. Keyed by the first's index. */
function linesOf(rows: Row[]): Map<number, Row[]> {
  const lines = new Map<number, Row[]>();
  let line: Row[] = [];
  for (const [at, row] of rows.entries()) {
    if (at === 0 || !row.isWrapped) {
      line = [];
      lines.set(at, line);
    }
    line.push(row);
  }
  return lines;
}

function isSame(row: Row, other: Row | undefined): boolean {
  return row.text === other?.text && row.isWrapped === other.isWrapped;
}
