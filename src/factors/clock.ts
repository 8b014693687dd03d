import { type Factor, singleValue } from './factor.js';

const DAY_MS = 24 * 60 * 60_000;

const { read, differences } = singleValue('clock', {
  category: 'clock',
  read: ({ createdAt }) => new Date(createdAt).toISOString(),
  show: (start) => start ?? 'now',
  word: (start) => (start ? `the clock at ${start}` : "today's date"),
});

export const clock: Factor = {
  read,
  differences,
  // A moved clock does not reach Go, and keeps Java's timed waits busy.
  standIn: () => ({ clock: null }),
  apply({ clock: start = null }, setup) {
    setup.clock = start;
  },
  usual: () => ({ clock: null }),
  others: () => [{ clock: anotherDay() }],
  // The minutes between two captures explain nothing; another day can.
  facts: ({ createdAt }) => ({ clock: { date: new Date(createdAt).toISOString().slice(0, 10) } }),
};

/** Noon on a 15th, a few months back: unlike today in season and, mostly, in its place in the month. */
function anotherDay(): string {
  const day = new Date(Date.now() - 130 * DAY_MS);
  return new Date(Date.UTC(day.getUTCFullYear(), day.getUTCMonth(), 15, 12)).toISOString();
}
