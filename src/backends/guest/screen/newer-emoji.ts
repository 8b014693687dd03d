import { spawnSync } from 'node:child_process';
import { systemPath } from '../../../support/guest-paths.js';
import type { Widths } from '../../../web-terminal/emulation.js';

const [firstEmoji, lastEmoji] = [0x1f300, 0x1faff];
const printKnown = 'for c; do case $c in [[:print:]]) printf %s "$c" ;; esac; done';

/**
 * The emoji that are too new for the emulator's tables, and wide for this machine's bash. It gives one column
 * to those that its C library does not know, and a screen that disagreed would show another line than runs.
 */
export function newerEmoji(widths: Widths): string {
  const candidates = Array.from({ length: lastEmoji - firstEmoji + 1 }, (_, at) =>
    String.fromCodePoint(firstEmoji + at),
  ).filter((character) => /\p{Emoji_Presentation}/u.test(character) && widths.of(character) === 1);
  const { stdout } = spawnSync('bash', ['--norc', '-c', printKnown, 'bash', ...candidates], {
    env: { PATH: systemPath.join(':'), LC_ALL: 'C.UTF-8' },
    encoding: 'utf8',
  });
  return stdout ?? '';
}
