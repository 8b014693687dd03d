import type { Capsule } from '../capsule/schema.js';
import { guestPaths } from '../support/guest-paths.js';
import { clock } from './clock.js';
import { cpus } from './cpus.js';
import type { Clues, Factor, FactorDifference } from './factor.js';
import { fileNameCase } from './file-name-case.js';
import { gitTag } from './git-tag.js';
import type { Host, Recorded } from './host.js';
import { lineEnds } from './line-ends.js';
import { listingOrder } from './listing-order.js';
import { load } from './load.js';
import { locale } from './locale.js';
import { openFiles } from './open-files.js';
import { pipedInput } from './piped-input.js';
import { privateFiles } from './private-files.js';
import { projectPath } from './project-path.js';
import { seed } from './seed.js';
import type { Setup } from './setup.js';
import type { Change, Situation } from './situation.js';
import { terminal } from './terminal.js';
import { timeZone } from './time-zone.js';
import { umask } from './umask.js';
import { user } from './user.js';
import { variables } from './variables.js';

/** Capture, inspect, replay, bisect and the notes all walk this list. Each is applied after those before it. */
export const factors: Factor[] = [
  timeZone,
  variables,
  locale,
  privateFiles,
  clock,
  terminal,
  cpus,
  load,
  seed,
  umask,
  openFiles,
  pipedInput,
  lineEnds,
  fileNameCase,
  gitTag,
  projectPath,
  listingOrder,
  user,
];

export async function probeFactors(host: Host): Promise<Recorded> {
  const found = await Promise.all(factors.map((factor) => factor.probe?.(host) ?? {}));
  const merged = (part: keyof Recorded): object => Object.assign({}, ...found.map((each) => each[part]));
  return { os: merged('os'), command: merged('command'), repo: merged('repo'), locale: merged('locale') };
}

/** All that the capsule says of the reporter's computer. */
export function situationOf(capsule: Capsule): Situation {
  return Object.assign({ env: {} }, ...factors.map((factor) => factor.read(capsule)));
}

/** The same with stand-ins for what is slow or intrusive to apply. */
export function firstSituationOf(capsule: Capsule): Situation {
  const own = situationOf(capsule);
  return Object.assign({}, own, ...factors.map((factor) => factor.standIn?.(own)));
}

/** The reporter's values that have stand-ins. */
export function deferredIn(capsule: Capsule): Change[] {
  const own = situationOf(capsule);
  return factors.filter((factor) => factor.standIn?.(own)).map((factor) => factor.read(capsule));
}

/** The same on today's clock. */
export function deferredButClock(capsule: Capsule): Change[] {
  return deferredIn(capsule).filter((change) => !('clock' in change));
}

export function guessesAt(own: Situation, clues: Clues): Change[] {
  return factors.flatMap((factor) => factor.guesses?.(own, clues) ?? []);
}

export function withUsualValues<Own extends Situation>(own: Own): Own {
  const usual = { ...own };
  for (const factor of factors) Object.assign(usual, factor.usual(usual));
  return usual;
}

export function othersThan(own: Situation, clues: Clues): Change[] {
  return factors.flatMap((factor) => factor.others?.(own, clues) ?? []);
}

export function differencesBetween(
  good: Situation,
  bad: Situation,
): (FactorDifference & { factor: Factor })[] {
  return factors.flatMap((factor) => factor.differences(good, bad).map((each) => ({ ...each, factor })));
}

/** What a change brings, as words that complete "It ran with". */
export function wordsFor(own: Situation, change: Change): string[] {
  return factors.flatMap((factor) => {
    const differing = factor.differences(own, { ...own, ...change }).map(({ words }) => words.bad);
    // Nothing differs from a value that is not known.
    return differing.length > 0 ? differing : (factor.word?.(change) ?? []);
  });
}

/** The factors that have no row of their own in a capsule's summary, in words. */
export function describeSituation(capsule: Capsule): string[] {
  return factors.flatMap((factor) => factor.describe?.(capsule) ?? []);
}

export function setupFor(situation: Situation, cwd: string, paths: readonly string[]): Setup {
  const setup: Setup = {
    ...{ paths, cwd, root: guestPaths.repo, fork: {}, locales: [], clock: null, env: {} },
    ...{ files: [], programs: [], prepare: [], enter: [], wrappers: [], checks: [] },
  };
  for (const factor of factors) factor.apply(situation, setup);
  return setup;
}
