import { FitAddon } from '@xterm/addon-fit';
import { Terminal } from '@xterm/xterm';
import { colours } from '../colours.js';
import { newScreenCode, scrollbackRows, useUnicodeWidths } from '../emulation.js';
import type { Size } from '../protocol.js';

const settleMs = 100;
const maxCells = 2000;

interface PageScreen {
  /** Has the session's size, which another viewer's window may have made smaller than this one. */
  terminal: Terminal;
  windowSize(): Size;
}

export function openScreen(parent: HTMLElement, onWindowResize: () => void): PageScreen {
  const terminal = new Terminal({
    allowProposedApi: true,
    cursorBlink: true,
    fontFamily: 'ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace',
    fontSize: matchMedia('(max-width: 600px)').matches ? 12 : 14,
    // Tighter rows cut off the underscores of some fonts.
    lineHeight: 1.2,
    minimumContrastRatio: 4.5,
    scrollback: scrollbackRows,
    theme: colours,
    // A stranger's program may print a link whose text hides its target.
    linkHandler: { activate: () => {} },
  });
  const fit = new FitAddon();
  terminal.loadAddon(fit);
  const widths = useUnicodeWidths(terminal.unicode);
  terminal.open(parent);
  terminal.textarea?.setAttribute('aria-label', 'Terminal. Shift+Tab leaves it.');
  fit.fit();
  terminal.parser.registerOscHandler(newScreenCode, (data) => {
    const [columns, rows, wideCharacters = ''] = data.split(';');
    const cells = (count?: string): number => Math.min(Number(count) | 0, maxCells);
    terminal.reset();
    terminal.resize(cells(columns), cells(rows));
    widths.widen(wideCharacters);
    return true;
  });
  let settling: number | undefined;
  new ResizeObserver(() => {
    clearTimeout(settling);
    settling = setTimeout(onWindowResize, settleMs);
  }).observe(parent);
  const windowSize = (): Size => {
    const { cols, rows } = fit.proposeDimensions() ?? terminal;
    return { columns: cols || terminal.cols, rows: rows || terminal.rows };
  };
  return { terminal, windowSize };
}
