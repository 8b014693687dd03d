import { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutHostControls } from '../../../src/machines/screen-filter.js';

const byteByByte = (screen) =>
  text(
    Readable.from([...Buffer.from(screen)].map((byte) => Buffer.from([byte]))).pipe(withoutHostControls()),
  );

test('drawing passes as it is', async () => {
  const screen = '\x1b[?1049h\x1b[2J\x1b[1;31mé✓😀\x1b[0m\x1b(B\x1b7\x07\r\n';
  expect(await byteByByte(screen)).toBe(screen);
});

test('the clipboard, titles, links and pass-through do not', async () => {
  const screen = 'a\x1b]52;c;eA==\x07b\x1b]8;;https://example.com\x1b\\c\x1bPtmux;x\x1b\\d';
  expect(await byteByByte(screen)).toBe('abcd');
});

test('nothing that comes out opens a string', async () => {
  const pieces = fc.array(
    fc.constantFrom('\x1b', ']', 'P', '\\', '\x07', '\0', '\n', '\x9d', '[', 'a', '\x7f'),
  );
  await fc.assert(
    fc.asyncProperty(pieces, async (list) => {
      expect(await byteByByte(list.join(''))).not.toMatch(/\x1b[^[a]|\x9d/);
    }),
    { seed: 3 },
  );
});
