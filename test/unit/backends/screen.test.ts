import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Painter, Screen } from '../../../src/backends/guest/screen/screen.guest.js';
import { newScreenCode, scrollbackRows, useUnicodeWidths } from '../../../src/web-terminal/emulation.js';

const size = { columns: 12, rows: 5 };
const { widened } = new Screen(size, () => {});
const write = (target, text) => new Promise((resolve) => target.write(text, resolve));

function terminalOf({ columns, rows }) {
  const options = {
    cols: columns,
    rows,
    scrollback: scrollbackRows,
    allowProposedApi: true,
    logLevel: 'off',
  };
  const terminal = new xterm.Terminal(options);
  useUnicodeWidths(terminal.unicode).widen(widened);
  return terminal;
}

function viewerOf(screen, viewer) {
  const painter = new Painter(screen, viewer);
  const terminal = terminalOf(viewer.size);
  const answers = [];
  terminal.onData((answer) => answers.push(answer));
  terminal.parser.registerOscHandler(newScreenCode, (data) => {
    terminal.reset();
    terminal.resize(...data.split(';', 2).map(Number));
    return true;
  });
  return { terminal, painter, answers, update: () => write(terminal, painter.paint()) };
}

/** The scrollback and the screen, cell by cell, and the cursor. */
function contentOf(terminal, { columns, rows } = size) {
  const buffer = terminal.buffer.active;
  const cellOf = (cell) =>
    cell.getChars().trim() ? `${cell.getChars()}:${cell.getFgColor()}:${cell.getBgColor()}` : '';
  const lines = Array.from({ length: buffer.baseY + rows }, (_, row) =>
    Array.from({ length: columns }, (_, column) => cellOf(buffer.getLine(row).getCell(column))).join('|'),
  );
  return { lines, type: buffer.type, cursor: [Math.min(buffer.cursorX, columns - 1), buffer.cursorY] };
}

function linesOf({ buffer: { active } }) {
  const rows = Array.from({ length: active.length }, (_, row) => active.getLine(row));
  return rows
    .map((row) => (row.isWrapped ? '' : '\n') + row.translateToString(true))
    .join('')
    .trim()
    .split('\n');
}

test('whatever programs print, and however many frames a viewer skips, it shows the same screen', async () => {
  const piece = fc.constantFrom(
    ...['a', 'hello ', 'a line that wraps twice over', 'é', '\r\n', '\r\n', '\n', '\r', '\b', '\t'],
    ...['[31m', '[44m', '[0m', '[H', '[3;7H', '[K', '[1K', '[J', '[2J', '[L', '[M', '[2P', '[2@'].map(
      (s) => `\x1b${s}`,
    ),
    ...['[2;4r', '[r', 'M', '7', '8', '(0', '(B', '[?1049h', '[?1049l', '[6n', '[c'].map((s) => `\x1b${s}`),
    '\r\nwide 😀🫠漢字😀\r\n',
  );
  const frames = fc.array(fc.array(piece, { maxLength: 15 }), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(frames, async (list) => {
      const [screen, direct] = [new Screen(size, () => {}), terminalOf(size)];
      const large = { columns: 20, rows: 8 };
      const viewers = [{ size }, { size: large }, { size: large, isPage: true }].map((each) =>
        viewerOf(screen, each),
      );
      for (const pieces of list) {
        await Promise.all([screen, direct].map((target) => write(target, pieces.join(''))));
        await Promise.all(viewers.map(({ update }) => update()));
      }
      const late = viewerOf(screen, { size });
      await late.update();
      for (const { terminal, answers } of [...viewers, late]) {
        expect(contentOf(terminal)).toEqual(contentOf(direct));
        expect(answers).toEqual([]);
      }
    }),
    { seed: 15, numRuns: 200 },
  );
});

test('each query is answered once, with no viewer', async () => {
  const answers = [];
  await write(new Screen(size, (answer) => answers.push(answer)), 'ab\x1b[6n\x1b[c\x1b]11;?\x07\x1b[18t');
  expect(answers).toEqual(['\x1b[1;3R', '\x1b[?1;2c', '\x1b]11;rgb:1414/1717/1c1c\x1b\\', '\x1b[8;5;12t']);
});

test('a count in the billions neither stalls nor breaks the screen', async () => {
  const screen = new Screen(size, () => {});
  await write(
    screen,
    `${[...'ILMSTZb@PXABCD'].map((final) => `a\x1b[2000000000${final}`).join('')}\x1b[H\x1b[2Ja\x1b[3b`,
  );
  expect(screen.row(screen.top).text).toBe('aaaa');
});

test('a late viewer gets the modes, however long ago they were set', async () => {
  const screen = new Screen(size, () => {});
  await write(screen, `\x1b[?1049;1;2004;1002h${'text\r\n'.repeat(60_000)}`);
  const { terminal, update } = viewerOf(screen, { size });
  await update();
  expect(terminal.modes).toMatchObject({
    applicationCursorKeysMode: true,
    bracketedPasteMode: true,
    mouseTrackingMode: 'drag',
  });
});

test('the page keeps whole lines through a full scrollback and a resize, until they are cleared', async () => {
  const screen = new Screen(size, () => {});
  const { terminal, painter, update } = viewerOf(screen, { size, isPage: true });
  const lines = Array.from({ length: 3000 }, (_, at) => `line-${at}-that-wraps`);
  for (let at = 0; at < lines.length; at += 750) {
    await write(screen, `${lines.slice(at, at + 750).join('\r\n')}\r\n`);
    await update();
  }
  expect(linesOf(terminal).slice(-2400)).toEqual(lines.slice(-2400));
  expect(painter.paint()).toBe('');
  screen.resize({ columns: 30, rows: 9 });
  await update();
  expect([terminal.cols, terminal.rows]).toEqual([30, 9]);
  expect(linesOf(terminal).slice(-2400)).toEqual(lines.slice(-2400));
  for (const clear of ['\x1b[H\x1b[2J\x1b[3J', '\x1bc']) {
    await write(screen, `${'old\r\n'.repeat(20)}`);
    await update();
    await write(screen, `${clear}${'new\r\n'.repeat(12)}`);
    await update();
    expect(linesOf(terminal)).toEqual(Array(12).fill('new'));
  }
});
