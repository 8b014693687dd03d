/** How far up a program can move the cursor to redraw. Rows above are final. */
const REDRAWN_ROWS = 100;
/** A longer line keeps this much of its start and of its end. */
const LINE_END_LENGTH = 4000;
const LONGEST_ESCAPE = 2048;

const CONTROL = /[\x00-\x08\x0a-\x1f\x7f-\x9f\ufeff]/g;
const ESCAPE =
  /\x1b(?:\[([0-?]{0,64})[ -/]{0,4}([@-~])|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[ -/]{1,4}[0-~]|[0-Z\\^-~])/y;

/** Turns a stream for a terminal into the lines that it leaves there: no colours, spinners or redraws. */
export class Screen {
  private rows = [''];
  private row = 0;
  private column = 0;
  private unfinishedEscape = '';

  constructor(private readonly onLine: (line: string) => void) {}

  write(text: string): void {
    this.draw(this.unfinishedEscape + text, false);
  }

  end(): void {
    this.draw(this.unfinishedEscape, true);
    for (const row of this.rows) this.onLine(finish(row));
  }

  private draw(text: string, isLast: boolean): void {
    this.unfinishedEscape = '';
    let at = 0;
    while (at < text.length) {
      CONTROL.lastIndex = at;
      const control = CONTROL.test(text) ? CONTROL.lastIndex - 1 : text.length;
      if (control > at) this.put(text.slice(at, control));
      at = control + 1;
      const character = text[control];
      if (character === '\n') this.lineFeed();
      else if (character === '\r') this.column = 0;
      else if (character === '\b') this.column = Math.max(0, this.column - 1);
      else if (character === '\x1b') {
        ESCAPE.lastIndex = control;
        const sequence = ESCAPE.exec(text);
        if (sequence) {
          at = ESCAPE.lastIndex;
          this.obey(sequence[2], sequence[1] ?? '');
        } else if (!isLast && text.length - control < LONGEST_ESCAPE) {
          this.unfinishedEscape = text.slice(control);
          return;
        }
      }
    }
  }

  private put(text: string): void {
    const line = this.rows[this.row] ?? '';
    const end = this.column + text.length;
    const drawn =
      this.column === line.length
        ? line + text
        : line.slice(0, this.column).padEnd(this.column) + text + line.slice(end);
    const kept = drawn.length > 4 * LINE_END_LENGTH ? shorten(drawn) : drawn;
    this.rows[this.row] = kept;
    this.column = Math.min(end, kept.length);
  }

  private lineFeed(): void {
    this.column = 0;
    this.row += 1;
    if (this.row < this.rows.length) return;
    this.rows.push('');
    if (this.rows.length < 2 * REDRAWN_ROWS) return;
    for (const row of this.rows.splice(0, REDRAWN_ROWS)) this.onLine(finish(row));
    this.row -= REDRAWN_ROWS;
  }

  private obey(command: string | undefined, parameter: string): void {
    if (command === 'm') return;
    const count = Math.min(Number.parseInt(parameter, 10) || 1, 2 * REDRAWN_ROWS);
    const line = this.rows[this.row] ?? '';
    if (command === 'A' || command === 'F') this.row = Math.max(0, this.row - count);
    if (command === 'B' || command === 'E') this.row = Math.min(this.rows.length - 1, this.row + count);
    if (command === 'E' || command === 'F') this.column = 0;
    if (command === 'C') this.column = Math.min(this.column + count, 4 * LINE_END_LENGTH);
    if (command === 'D') this.column = count >= REDRAWN_ROWS ? 0 : Math.max(0, this.column - count);
    if (command === 'G') this.column = count - 1;
    if (command === 'K')
      this.rows[this.row] = parameter === '1' || parameter === '2' ? '' : line.slice(0, this.column);
    if (command === 'J' && (parameter === '' || parameter === '0')) {
      this.rows.length = this.row + 1;
      this.rows[this.row] = line.slice(0, this.column);
    }
    // The screen's height is unknown, and what scrolled away still counts: a jump only starts a line.
    if (command === 'H' && line !== '') this.lineFeed();
  }
}

function finish(row: string): string {
  return row.length > 2 * LINE_END_LENGTH ? shorten(row) : row;
}

function shorten(line: string): string {
  return `${line.slice(0, LINE_END_LENGTH)}…${line.slice(-LINE_END_LENGTH)}`;
}
