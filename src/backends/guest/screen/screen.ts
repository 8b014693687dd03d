import { SerializeAddon } from '@xterm/addon-serialize';
import xterm, { type IBufferCell, type IMarker, type Terminal } from '@xterm/headless';
import { colours } from '../../../web-terminal/colours.js';
import { scrollbackRows, useUnicodeWidths } from '../../../web-terminal/emulation.js';
import type { TerminalSize } from '../../backend.js';
import { newerEmoji } from './newer-emoji.js';

export interface Row {
  /** Draws the row from its first column onto an empty one, and leaves the default style on. */
  text: string;
  /** Printed straight after the row above, it wraps into its place. */
  isWrapped: boolean;
}

const colourQueries = { 10: colours.foreground, 11: colours.background, 12: colours.foreground };
const mouseModes = { none: 0, x10: 9, vt200: 1000, drag: 1002, any: 1003 };
const [cursorVisible, sgrMouse] = [25, 1006];
/** The emulator carries these out once for each count, so a huge count would stall the machine's agent. */
const countedSequences = 'ILMSTZb';
const maxCount = 10_000;

/** The emulator that owns a session's screen. It alone reads what programs print, and answers their queries. */
export class Screen {
  /** Changes whenever the scrollback is erased or wrapped anew. */
  layout = 0;
  bells = 0;
  /** Characters that are wide here, though not in Unicode 11. */
  readonly widened: string;
  private readonly terminal: Terminal;
  private readonly serializer = new SerializeAddon();
  /** The private modes that are on. The emulator does not tell of them all. */
  private modes = new Set([cursorVisible]);

  constructor({ columns, rows }: TerminalSize, answer: (text: string) => void) {
    const terminal = new xterm.Terminal({
      cols: columns,
      rows,
      scrollback: scrollbackRows,
      allowProposedApi: true,
      logLevel: 'off',
      windowOptions: { getWinSizeChars: true },
    });
    this.terminal = terminal;
    const widths = useUnicodeWidths(terminal.unicode);
    this.widened = newerEmoji(widths);
    widths.widen(this.widened);
    // The add-on reads single rows of the normal buffer only, so it is shown the active one under that name.
    const buffer = { get: () => ({ normal: terminal.buffer.active }) };
    this.serializer.activate(Object.create(terminal, { buffer }));
    terminal.onData(answer);
    terminal.onBell(() => this.bells++);
    for (const [code, colour] of Object.entries(colourQueries)) {
      const rgb = colour.replace(/#(..)(..)(..)/, 'rgb:$1$1/$2$2/$3$3');
      terminal.parser.registerOscHandler(Number(code), (data) => {
        if (data === '?') answer(`\x1b]${code};${rgb}\x1b\\`);
        return true;
      });
    }
    for (const final of countedSequences)
      terminal.parser.registerCsiHandler({ final }, ([count]) => Number(count) > maxCount);
    this.watchModes();
  }

  get size(): TerminalSize {
    return { columns: this.terminal.cols, rows: this.terminal.rows };
  }

  /** Whether a full-screen program has switched to the buffer that has no scrollback. */
  get isAlternate(): boolean {
    return this.terminal.buffer.active.type === 'alternate';
  }

  /** The index of the first row on the screen. Those before it are scrollback. */
  get top(): number {
    return this.terminal.buffer.active.baseY;
  }

  get cursor(): { column: number; row: number } {
    const { cursorX, cursorY } = this.terminal.buffer.active;
    return { column: Math.min(cursorX, this.terminal.cols - 1), row: cursorY };
  }

  write(output: Uint8Array | string, done: () => void): void {
    this.terminal.write(output, done);
  }

  resize({ columns, rows }: TerminalSize): void {
    this.terminal.resize(columns, rows);
    this.layout++;
  }

  row(index: number): Row {
    const range = { start: index, end: index };
    const text = this.serializer
      .serialize({ range, excludeAltBuffer: true, excludeModes: true })
      .replace(/(?:\x1b\[[\d;]*m)+$/, '');
    return { text: text.includes('\x1b') ? `${text}\x1b[0m` : text, isWrapped: this.isWrapped(index) };
  }

  /** Follows the last row of the scrollback, if there is one, as older rows are dropped. */
  markScrollback(): IMarker | undefined {
    return this.top > 0 ? this.terminal.registerMarker(-this.cursor.row - 1) : undefined;
  }

  /** Makes a viewer's keys, mouse and cursor behave as programs have asked. None of it draws an answer. */
  viewerModes(): string {
    const { modes } = this.terminal;
    const set = (mode: number, isOn: boolean): string => `\x1b[?${mode}${isOn ? 'h' : 'l'}`;
    const mouse = mouseModes[modes.mouseTrackingMode];
    return [
      set(1, modes.applicationCursorKeysMode),
      modes.applicationKeypadMode ? '\x1b=' : '\x1b>',
      set(2004, modes.bracketedPasteMode),
      '\x1b[?9;1000;1002;1003l',
      mouse ? set(mouse, true) : '',
      ...[sgrMouse, cursorVisible].map((mode) => set(mode, this.modes.has(mode))),
    ].join('');
  }

  dispose(): void {
    this.terminal.dispose();
  }

  private isWrapped(index: number): boolean {
    const buffer = this.terminal.buffer.active;
    const line = buffer.getLine(index);
    if (index === 0 || !line?.isWrapped) return false;
    const isFilled = (cell?: IBufferCell): boolean => Boolean(cell?.getChars()) || cell?.getWidth() === 0;
    const first = line.getCell(0);
    // A wide character wraps when one column is left.
    const lastColumn = this.terminal.cols - (first?.getWidth() ?? 1);
    return isFilled(first) && isFilled(buffer.getLine(index - 1)?.getCell(lastColumn));
  }

  private watchModes(): void {
    const { parser } = this.terminal;
    // A handler that answers false leaves the sequence to the emulator as well.
    const watch =
      (note: (parameters: unknown[]) => unknown) =>
      (parameters: unknown[] = []): boolean => {
        note(parameters);
        return false;
      };
    const known = (parameters: unknown[]): number[] =>
      [cursorVisible, sgrMouse].filter((mode) => parameters.includes(mode));
    parser.registerCsiHandler(
      { prefix: '?', final: 'h' },
      watch((parameters) => known(parameters).map((mode) => this.modes.add(mode))),
    );
    parser.registerCsiHandler(
      { prefix: '?', final: 'l' },
      watch((parameters) => known(parameters).map((mode) => this.modes.delete(mode))),
    );
    parser.registerCsiHandler(
      { intermediates: '!', final: 'p' },
      watch(() => this.modes.add(cursorVisible)),
    );
    parser.registerCsiHandler(
      { final: 'J' },
      watch(([part]) => part === 3 && this.layout++),
    );
    parser.registerEscHandler(
      { final: 'c' },
      watch(() => {
        for (const marker of [...this.terminal.markers]) marker.dispose();
        this.modes = new Set([cursorVisible]);
        this.layout++;
      }),
    );
  }
}
