import { isDeepStrictEqual } from 'node:util';
import type { Invocation, Reading } from '../../output/reading.js';
import { outputs } from '../readers/index.js';

/** The same run, with the runner printing every test's name. Null where twin knows no safe way. */
export function namingRun(before: Reading, { argv, env }: Invocation): Invocation | null {
  const run = { argv, env };
  const ways = before.runners.flatMap(({ tool }) => outputs.flatMap(({ naming }) => naming?.[tool] ?? []));
  return ways.map((way) => way(run, before)).find((named) => named && !isDeepStrictEqual(named, run)) ?? null;
}
