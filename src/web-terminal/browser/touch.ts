import type { Terminal } from '@xterm/xterm';
import { sequenceOf } from './key-bar.js';

/** A drag scrolls back. In a full-screen program, which has no scrollback, it presses the arrow keys. */
export function scrollByTouch(terminal: Terminal, area: HTMLElement): void {
  let lastY: number | undefined;
  area.addEventListener('pointerdown', ({ pointerType, isPrimary, clientY }) => {
    lastY = pointerType === 'touch' && isPrimary ? clientY : undefined;
  });
  area.addEventListener('pointermove', ({ pointerType, pointerId, clientY }) => {
    if (pointerType !== 'touch' || lastY === undefined) return;
    const rowHeight = (terminal.element?.clientHeight ?? 0) / terminal.rows;
    const rows = Math.trunc((lastY - clientY) / rowHeight);
    if (!rows) return;
    // The text under the finger is replaced as it scrolls.
    area.setPointerCapture(pointerId);
    lastY -= rows * rowHeight;
    if (terminal.buffer.active.type === 'normal') terminal.scrollLines(rows);
    else terminal.input(sequenceOf(rows > 0 ? 'Down' : 'Up', terminal).repeat(Math.abs(rows)));
  });
}
