import type { IMarker } from '@xterm/headless';
import { newScreenCode } from '../../../web-terminal/emulation.js';
import type { TerminalSize, Viewer } from '../../backend.js';
import { moveTo, redraw } from './redraw.js';
import type { Row, Screen } from './screen.js';

const blank: Row = { text: '', isWrapped: false };

/** Keeps one viewer's terminal showing the screen. It remembers what it drew, and sends only what changed. */
export class Painter {
  /** Shown on the window's last row while that is free. */
  hint: string | undefined;
  private window: TerminalSize;
  private readonly isPage: boolean;
  private shown: Row[] = [];
  /** The last row of scrollback that the viewer has. */
  private scrolledTo: IMarker | undefined;
  private layout: number | undefined;
  private isAlternate = false;
  private modes = '';
  private cursor = '';
  private bells: number;

  constructor(
    private readonly screen: Screen,
    { size, isPage = false, hint }: Viewer,
  ) {
    this.window = size;
    this.isPage = isPage;
    this.hint = hint;
    this.bells = screen.bells;
  }

  get windowSize(): TerminalSize {
    return this.window;
  }

  resizeWindow(size: TerminalSize): void {
    this.window = size;
    // A terminal moves its text about when its window changes.
    if (!this.isPage) this.shown = [];
  }

  /** What brings the viewer up to date. Empty when it is. */
  paint(): string {
    const drawing = this.followLayout() + this.followBuffer() + this.drawRows();
    return drawing + this.placeCursor(drawing !== '') + this.followModes() + this.ring();
  }

  dispose(): void {
    this.scrolledTo?.dispose();
    this.scrolledTo = undefined;
  }

  /** The page starts again. A terminal's scrollback is its user's, and stays as it is. */
  private followLayout(): string {
    if (this.layout === this.screen.layout) return '';
    this.layout = this.screen.layout;
    this.shown = [];
    if (!this.isPage) return '';
    this.dispose();
    this.isAlternate = false;
    this.modes = '';
    const { columns, rows } = this.screen.size;
    return `\x1b]${newScreenCode};${columns};${rows};${this.screen.widened}\x07`;
  }

  private followBuffer(): string {
    if (this.isAlternate === this.screen.isAlternate) return '';
    this.isAlternate = this.screen.isAlternate;
    this.shown = [];
    return this.isAlternate ? '\x1b[?1047h' : '\x1b[?1047l';
  }

  private drawRows(): string {
    const { screen } = this;
    const window = this.isPage ? screen.size : this.window;
    const scrolled = this.takeScrolledRows();
    const rows = Array.from({ length: scrolled + window.rows }, (_, at) =>
      at < scrolled + screen.size.rows ? this.adapt(screen.row(screen.top - scrolled + at)) : blank,
    );
    if (this.hint && rows.at(-1)?.text === '' && screen.cursor.row < window.rows - 1)
      rows[rows.length - 1] = { ...blank, text: `\x1b[7m${this.hint.slice(0, window.columns)}\x1b[0m` };
    const drawing = redraw(this.shown, rows, window);
    this.shown = rows.slice(scrolled);
    return drawing;
  }

  /** How many rows have left the top of the screen since the last call. */
  private takeScrolledRows(): number {
    if (this.isAlternate) return 0;
    // A marker whose row was dropped is at -1, so all that is left is new.
    const count = this.screen.top - (this.scrolledTo?.line ?? -1) - 1;
    if (count <= 0) return 0;
    this.dispose();
    this.scrolledTo = this.screen.markScrollback();
    return count;
  }

  private adapt({ text, isWrapped }: Row): Row {
    if (this.isPage) return { text: withoutFaint(text), isWrapped };
    return { text, isWrapped: isWrapped && this.window.columns === this.screen.size.columns };
  }

  /** The saved position is where `twin shell` leaves the cursor when it detaches from a full-screen program. */
  private placeCursor(hasMoved: boolean): string {
    const { row, column } = this.screen.cursor;
    const cursor = moveTo(row, column) + (this.isAlternate ? '' : '\x1b7');
    if (!hasMoved && cursor === this.cursor) return '';
    this.cursor = cursor;
    return cursor;
  }

  private followModes(): string {
    const modes = this.screen.viewerModes();
    if (modes === this.modes) return '';
    this.modes = modes;
    return modes;
  }

  private ring(): string {
    if (this.bells === this.screen.bells) return '';
    this.bells = this.screen.bells;
    return '\x07';
  }
}

/** The page keeps text readable on any background, except faint text. 10, the default font, changes nothing. */
function withoutFaint(text: string): string {
  return text.replace(/\x1b\[[\d;]*m/g, (style) =>
    style.replace(/[34]8;5;\d+|[34]8;2;\d+;\d+;\d+|\d+/g, (part) => (part === '2' ? '10' : part)),
  );
}
