import type { Lab } from '../../lab/lab.js';
import { splitByFile } from '../../source/patch.js';
import { fileOf } from '../../source/reporter-changes.js';
import type { Candidate } from './candidates.js';
import { narrowCommits } from './history.js';
import { releasesFromTo, releasesOf } from './releases.js';
import type { Cause } from './report.js';
import { findBoundary, minimalFailingSet } from './search.js';
import type { Side } from './side.js';
import type { Trials } from './trials.js';
import type { WordedCause } from './wording.js';

/** Says more about one member of the cause. `side` fails, and passes once this member is undone. */
export async function narrow(lab: Lab, trials: Trials, side: Side, member: Candidate): Promise<WordedCause> {
  const { category, key, good, bad, words } = member;
  const cause = { category, key, good, bad, words };
  if (member.factor) return { ...cause, ...(await neededPart(trials, side, member)) };
  if (category === 'source' && key === 'commit' && good) return narrowCommits(lab, trials, side, good);
  const isDiff = category === 'source' && key === 'diff';
  return {
    ...cause,
    ...(await (isDiff ? neededFiles(trials, side, member) : releaseBoundary(lab, trials, side, member))),
  };
}

/** A part of the value that fails by itself, else the one that comes nearest and passes. */
async function neededPart(
  trials: Trials,
  side: Side,
  { factor, undo }: Candidate,
): Promise<Partial<WordedCause>> {
  const parts = (factor?.parts?.(side) ?? []).map((change) => ({ ...side, ...change }));
  const between = (good: Side, bad: Side): Partial<WordedCause> => {
    const [difference] = factor?.differences(good, bad) ?? [];
    return difference ? { good: difference.good, bad: difference.bad, words: difference.words } : {};
  };
  for (const part of parts) {
    const trial = [part, between(undo(side), part).words?.bad ?? ''] as const;
    const result = await trials.confirm(...trial, 2);
    if (result === 'fail') return between(undo(side), part);
    if (result === 'pass' && parts.length === 1) return between(part, side);
  }
  return {};
}

async function releaseBoundary(
  lab: Lab,
  trials: Trials,
  side: Side,
  { key, releases }: Candidate,
): Promise<Partial<Cause>> {
  const published = releases ? await releasesOf(lab, key, releases.ecosystem) : [];
  if (!releases || published.length === 0) return {};
  const path = releasesFromTo(published, releases.good, releases.bad);
  const at = (point: number): [Side, string] => [
    releases.choose(side, path[point] ?? ''),
    `${key} ${path[point]}`,
  ];
  const { passing, failing } = await findBoundary(0, path.length - 1, (point) => trials.test(...at(point)));
  for (const point of [passing, failing]) await trials.confirm(...at(point), 2);
  const skipped = failing - passing - 1;
  if (skipped > 0) {
    lab.journal.note(
      `${skipped} release(s) of ${key} between ${path[passing]} and ${path[failing]} could not be judged.`,
    );
  }
  const isPassSeen = (await trials.test(...at(passing))) === 'pass';
  return { ...(isPassSeen && { lastGood: path[passing] }), firstBad: path[failing] };
}

async function neededFiles(trials: Trials, side: Side, member: Candidate): Promise<Partial<Cause>> {
  const other = member.undo(side);
  const [bad, good] = [changesOf(side), changesOf(other)];
  const paths = [...new Set([...bad.keys(), ...good.keys()])];
  const files = await minimalFailingSet({
    items: paths.filter((path) => bad.get(path) !== good.get(path)),
    cheap: 0,
    width: 1,
    test(chosen) {
      const diff = paths.map((path) => (chosen.includes(path) ? bad : good).get(path) ?? '').join('');
      return trials.test(
        { ...side, diff },
        `the diff of ${chosen.length === 1 ? chosen[0] : `${chosen.length} files`}`,
      );
    },
  });
  return { files };
}

function changesOf({ diff }: Side): Map<string, string> {
  return new Map(splitByFile(diff).map((part) => [fileOf(part), part]));
}
