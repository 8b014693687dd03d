// Finds the commit at which a failure begins.
import type { Capsule } from '../../capsule/schema.js';
import type { Lab } from '../../lab/lab.js';
import { lineBetween, parentOf, subjectOf } from '../../source/history.js';
import { type Clone, resolveIn } from '../../source/local-clone.js';
import { commitFrom, type Snapshot } from '../../source/snapshot.js';
import { usageError } from '../../support/errors.js';
import { listSome } from '../../support/list-some.js';
import { findBoundary, type Result } from './search.js';
import type { Side } from './side.js';
import { CONFIRMING_RUNS, type Trials } from './trials.js';
import type { Answer, WordedCause } from './wording.js';

const MAX_SUBJECT = 100;

interface History {
  lab: Lab;
  clone: Clone;
  trials: Trials;
  sideAt(commit: Snapshot): Side;
}

interface Boundary {
  lastGood: string;
  firstBad: string;
  /** The commits between the two, none of which could be judged. */
  skipped: string[];
}

/** The full hash of a `--since`. It is read first, so that a mistake costs no install. */
export async function resolveSince(capsule: Capsule, { parent }: Snapshot, since: string): Promise<string> {
  if (capsule.bundle) throw usageError('a bundled capsule has no history to search');
  if (!parent.clone)
    throw usageError(
      'a search through commits needs a clone of the project',
      "Run it in one that holds the capsule's commit, or name that clone as the repository.",
    );
  const commit = await resolveIn(parent.clone, since);
  if (commit) return commit;
  throw usageError(`${since} is no commit of ${parent.clone.root}`, 'Fetch it, with the commits since.');
}

/** Searches from a commit that should pass, in the failing side's environment. */
export async function answerSince(lab: Lab, trials: Trials, bad: Side, since: string): Promise<Answer> {
  const { clone } = bad.commit.parent;
  if (!clone) throw new Error('the clone was not checked');
  const sideAt = (commit: Snapshot): Side => ({ ...bad, commit, diff: '', files: [], hasOwnVersions: true });
  const history = { lab, clone, trials, sideAt };
  const start = await trialAt(history, since);
  const result = await trials.confirm(...start, CONFIRMING_RUNS);
  if (result === 'fail') {
    const summary = `It already fails at ${short(since)}, with the failing test carried there. Search from an earlier commit, or bisect the environment.`;
    return { verdict: 'baseline-fails', summary };
  }
  if (result === 'unresolved') {
    const { detail } = (await trials.trial(...start)).report;
    const summary = `There is no passing commit to search from. At ${short(since)}, with the failing test carried there, ${detail}`;
    return { verdict: 'setup-failed', summary };
  }
  const hasChanges = bad.diff !== '' || bad.files.length > 0;
  const own = hasChanges ? await trialAt(history, bad.commit.commit) : undefined;
  if (own && (await trials.test(...own)) === 'pass') {
    await trials.confirm(...own, CONFIRMING_RUNS);
    await trials.confirm(bad, '', CONFIRMING_RUNS);
    return {
      verdict: 'found',
      summary: `No commit is at fault: ${short(bad.commit.commit)} passes the failing test, which fails only with the reporter's uncommitted changes.`,
      minimal: [{ category: 'source', key: 'diff', good: null, bad: "the reporter's changes" }],
    };
  }
  const isOwn = (commit: Snapshot): boolean => commit.commit === bad.commit.commit;
  const fails = own && (await trials.test(...own)) === 'fail';
  const cause = await causeBetween(
    { ...history, sideAt: (commit) => (isOwn(commit) && !fails ? bad : sideAt(commit)) },
    since,
    bad.commit.commit,
  );
  return { verdict: 'found', summary: cause.sentence ?? '', minimal: [cause] };
}

/** `side` fails, and passes at the commit `good`. Without a clone that holds both, the cause is the whole range. */
export async function narrowCommits(
  lab: Lab,
  trials: Trials,
  side: Side,
  good: string,
): Promise<WordedCause> {
  const { commit: bad, parent } = side.commit;
  if (parent.clone && (await resolveIn(parent.clone, good))) {
    const sideAt = (commit: Snapshot): Side => (commit.commit === bad ? side : { ...side, commit });
    return causeBetween({ lab, clone: parent.clone, trials, sideAt }, good, bad);
  }
  return {
    ...{ category: 'source', key: 'commit', good, bad },
    words: { good: `commit ${short(good)}`, bad: `the changes up to ${short(bad)}` },
    sentence: 'To find which commit it is, bisect in a clone that holds both.',
  };
}

async function causeBetween(history: History, good: string, bad: string): Promise<WordedCause> {
  const boundary = await boundaryBetween(history, good, bad);
  const { lastGood, firstBad, skipped } = boundary;
  for (const commit of [lastGood, firstBad])
    await history.trials.confirm(...(await trialAt(history, commit)), CONFIRMING_RUNS);
  return {
    ...{ category: 'source', key: 'commit', good, bad, lastGood, firstBad },
    ...(skipped.length > 0 && { skipped }),
    words: { good: `commit ${short(lastGood)}`, bad: `commit ${short(firstBad)}` },
    sentence: await sentenceOn(history.clone, boundary),
  };
}

async function boundaryBetween(history: History, good: string, bad: string): Promise<Boundary> {
  const line = await lineBetween(history.clone, good, bad);
  const { passing, failing } = await findBoundary(0, line.length - 1, (at) => test(history, line[at] ?? ''));
  const [lastGood = good, firstBad = bad] = [line[passing], line[failing]];
  const skipped = line.slice(passing + 1, failing);
  // A merge is at fault only if what it brings in passes by itself.
  const merged = skipped.length === 0 ? await parentOf(history.clone, firstBad, 2) : null;
  const isFromBranch = merged && !line.includes(merged) && (await test(history, merged)) === 'fail';
  return isFromBranch ? boundaryBetween(history, lastGood, merged) : { lastGood, firstBad, skipped };
}

async function sentenceOn(clone: Clone, { lastGood, firstBad, skipped }: Boundary): Promise<string> {
  const named = async (commit: string): Promise<string> =>
    `${short(commit)} (${(await subjectOf(clone, commit)).slice(0, MAX_SUBJECT)})`;
  const isParent = async (one: string, of: string): Promise<boolean> =>
    [await parentOf(clone, of), await parentOf(clone, of, 2)].includes(one);
  if (skipped.length > 0)
    return `It passes at ${short(lastGood)} and fails at ${await named(firstBad)}. The first bad commit is that one, or one between them that could not be judged: ${listSome(skipped.map(short))}.`;
  if (await isParent(lastGood, firstBad))
    return `The first bad commit is ${await named(firstBad)}. Its parent passes.`;
  if (await isParent(firstBad, lastGood))
    return `It fails up to ${short(firstBad)}, and ${await named(lastGood)} cures it.`;
  return `It passes at ${short(lastGood)} and fails at ${await named(firstBad)}, and neither is the other's parent.`;
}

async function test(history: History, commit: string): Promise<Result> {
  return history.trials.test(...(await trialAt(history, commit)));
}

async function trialAt({ lab, clone, sideAt }: History, commit: string): Promise<[Side, string]> {
  const snapshot = await commitFrom(lab, commit, [{ kind: 'clone', folder: clone.root }], null);
  return [sideAt(snapshot), `commit ${short(commit)}`];
}

function short(commit: string): string {
  return commit.slice(0, 12);
}
