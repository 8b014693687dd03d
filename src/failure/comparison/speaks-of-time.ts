import type { Reading } from '../../output/reading.js';

/** Whether a slower computer could be all that is wrong. */
export function speaksOfTime({ keyLines }: Reading): boolean {
  return keyLines.some((line) => /time(d[ -]?)?out|deadline|too (slow|long)/i.test(line));
}
