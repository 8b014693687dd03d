import type { Lab } from '../../lab/lab.js';
import { splitByFile } from '../../source/patch.js';
import { fileOf } from '../../source/reporter-changes.js';
import type { Candidate } from './candidates.js';
import { releasesFromTo, releasesOf } from './releases.js';
import type { Cause } from './report.js';
import { findBoundary, minimalFailingSet } from './search.js';
import type { Side } from './side.js';
import type { Trials } from './trials.js';

/** Says more about one member of the cause. `side` fails, and passes once this member is undone. */
export async function narrow(lab: Lab, trials: Trials, side: Side, member: Candidate): Promise<Cause> {
  const { category, key, good, bad } = member;
  const isDiff = category === 'source' && key === 'diff';
  const details = await (isDiff
    ? neededFiles(trials, side, member)
    : releaseBoundary(lab, trials, side, member));
  return { category, key, good, bad, ...details };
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
  const items = paths.filter((path) => JSON.stringify(bad.get(path)) !== JSON.stringify(good.get(path)));
  const files = await minimalFailingSet({
    items,
    cheap: 0,
    width: 1,
    test(chosen) {
      const parts = paths.flatMap((path) => (chosen.includes(path) ? bad : good).get(path) ?? []);
      const changes = {
        diff: parts.map((part) => part.diff).join(''),
        files: parts.flatMap((part) => part.files),
      };
      return trials.test(
        { ...side, ...changes },
        `the diff of ${chosen.length === 1 ? chosen[0] : `${chosen.length} files`}`,
      );
    },
  });
  return { files };
}

type Changes = Pick<Side, 'diff' | 'files'>;

function changesOf({ diff, files }: Changes): Map<string, Changes> {
  const byPath = new Map<string, Changes>();
  for (const part of splitByFile(diff)) byPath.set(fileOf(part), { diff: part, files: [] });
  for (const file of files) byPath.set(file.path, { diff: '', files: [file] });
  return byPath;
}
