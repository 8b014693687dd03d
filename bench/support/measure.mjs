import { setTimeout as sleep } from 'node:timers/promises';

// After a verdict, a server starts the machines for the next. No sample may pay for another's.
const REST_MS = 400;

/** Milliseconds. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Each job's results, by name. The jobs take turns, so that a change in load falls on all alike. */
export async function inTurns(rounds, jobs, { rests = false } = {}) {
  const samples = Object.fromEntries(Object.keys(jobs).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, job] of Object.entries(jobs)) {
      if (rests) await sleep(REST_MS);
      samples[name].push(await job());
    }
  }
  return samples;
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}
