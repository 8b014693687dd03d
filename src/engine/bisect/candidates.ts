import { isDeepStrictEqual } from 'node:util';
import type { Capsule } from '../../capsule/schema.js';
import { canonicalZone } from '../../capsule/time-zone.js';
import { splitByFile } from '../../source/patch.js';
import { own } from '../../support/shapes.js';
import type { Cause } from './report.js';
import { type Side, withEntry, withPackage, withToolchain } from './side.js';

/** One difference that a trial can take from the failing side. */
export interface Candidate extends Cause {
  needsInstall: boolean;
  /** Gives a side the passing side's value. */
  undo(side: Side): Side;
  /** For a difference between two releases of one thing. */
  releases?: { ecosystem?: string; good: string; bad: string; choose(side: Side, version: string): Side };
}

/** The differences between two sides, those that need no install first. `used` names the toolchains in play. */
export function candidatesBetween(good: Side, bad: Side, failing: Capsule, used: string[]): Candidate[] {
  const all = [
    ...zone(good, bad),
    ...variables(good, bad, failing),
    ...plainFact('locale', 'missing locales', 'missingLocales', good, bad),
    ...plainFact('clock', 'clock', 'clock', good, bad),
    ...plainFact('system', 'cpus', 'cpus', good, bad),
    ...plainFact('system', 'umask', 'umask', good, bad),
    ...diff(good, bad),
    ...toolchains(good, bad, failing, used),
    ...packages(good, bad),
    ...commit(good, bad),
  ];
  return [...all.filter((each) => !each.needsInstall), ...all.filter((each) => each.needsInstall)];
}

/** The failing side with only the chosen differences left in it. */
export function sideWith(bad: Side, all: readonly Candidate[], chosen: readonly Candidate[]): Side {
  const kept = new Set(chosen);
  return all.reduce((side, candidate) => (kept.has(candidate) ? side : candidate.undo(side)), bad);
}

/** `TZ` and the system's zone are one difference, since either hides the other. */
function zone(good: Side, bad: Side): Candidate[] {
  const same = (one?: string | null, other?: string | null): boolean =>
    one && other ? canonicalZone(one) === canonicalZone(other) : one === other;
  const isVariable = good.env.TZ !== undefined || bad.env.TZ !== undefined;
  const [goodValue, badValue] = [good, bad].map((side) =>
    isVariable ? side.env.TZ : (side.timeZone ?? 'UTC'),
  );
  if (same(goodValue, badValue)) return [];
  return [
    {
      category: isVariable ? 'env' : 'timezone',
      key: isVariable ? 'TZ' : 'timeZone',
      good: goodValue ?? null,
      bad: badValue ?? null,
      needsInstall: false,
      undo: (side) => ({ ...side, timeZone: good.timeZone, env: withEntry(side.env, 'TZ', good.env.TZ) }),
    },
  ];
}

function variables(good: Side, bad: Side, failing: Capsule): Candidate[] {
  return namesIn(good.env, bad.env)
    .filter((name) => name !== 'TZ' && good.env[name] !== bad.env[name])
    .map((name) => ({
      // On Windows and macOS the language is a system scenario, which replay turns into LANG.
      category: name === 'LANG' && bad.env.LANG && !failing.env.LANG?.value ? 'locale' : 'env',
      key: name,
      good: good.env[name] ?? null,
      bad: bad.env[name] ?? null,
      needsInstall: false,
      undo: (side) => ({ ...side, env: withEntry(side.env, name, good.env[name]) }),
    }));
}

function plainFact(
  category: Cause['category'],
  key: string,
  field: 'missingLocales' | 'clock' | 'cpus' | 'umask',
  good: Side,
  bad: Side,
): Candidate[] {
  if (good[field] === undefined || bad[field] === undefined || isDeepStrictEqual(good[field], bad[field]))
    return [];
  const text = (side: Side): string | null => {
    if (field === 'clock') return side.clock ?? 'now';
    return field === 'umask' ? (side.umask ?? 0).toString(8).padStart(3, '0') : String(side[field]) || null;
  };
  const undo = (side: Side): Side => ({ ...side, [field]: good[field] });
  return [{ category, key, good: text(good), bad: text(bad), needsInstall: false, undo }];
}

function diff(good: Side, bad: Side): Candidate[] {
  if (good.diff === bad.diff && isDeepStrictEqual(good.files, bad.files)) return [];
  const text = (side: Side): string | null => {
    const count = splitByFile(side.diff).length + side.files.length;
    return count === 0 ? null : `${count} changed file${count === 1 ? '' : 's'}`;
  };
  const undo = (side: Side): Side => ({ ...side, diff: good.diff, files: good.files });
  return [{ category: 'source', key: 'diff', good: text(good), bad: text(bad), needsInstall: false, undo }];
}

function commit(good: Side, bad: Side): Candidate[] {
  if (good.commit.commit === bad.commit.commit) return [];
  const undo = (side: Side): Side => ({ ...side, commit: good.commit });
  return [
    {
      category: 'source',
      key: 'commit',
      good: good.commit.commit,
      bad: bad.commit.commit,
      needsInstall: true,
      undo,
    },
  ];
}

function toolchains(good: Side, bad: Side, failing: Capsule, used: string[]): Candidate[] {
  return used.flatMap((name): Candidate[] => {
    const [goodVersion, badVersion] = [good.toolchains[name], bad.toolchains[name]];
    if (!goodVersion || !badVersion || goodVersion === badVersion) return [];
    const versions = { good: goodVersion, bad: badVersion };
    const choose = (side: Side, version: string): Side => withToolchain(side, name, version);
    return [
      {
        category: Object.hasOwn(failing.runtimes, name) ? 'runtime' : 'tool',
        key: name,
        ...versions,
        needsInstall: true,
        undo: (side) => choose(side, goodVersion),
        releases: { ...versions, choose },
      },
    ];
  });
}

function packages(good: Side, bad: Side): Candidate[] {
  return Object.entries(bad.packages).flatMap(([ecosystem, badPackages]) => {
    const goodPackages = good.packages[ecosystem];
    if (!goodPackages) return [];
    return namesIn(goodPackages, badPackages).flatMap((name) =>
      packageCandidate(ecosystem, name, own(goodPackages, name), own(badPackages, name)),
    );
  });
}

function packageCandidate(
  ecosystem: string,
  name: string,
  good: string | string[] | undefined,
  bad: string | string[] | undefined,
): Candidate[] {
  const [goodList, badList] = [[good ?? []].flat().sort(), [bad ?? []].flat().sort()];
  if (isDeepStrictEqual(goodList, badList)) return [];
  // In a tree of packages, one that only one side has comes and goes with whatever needs it.
  if ((Array.isArray(good) && !bad) || (Array.isArray(bad) && !good)) return [];
  const [onlyGood, ...moreGood] = goodList.filter((version) => !badList.includes(version));
  const [onlyBad, ...moreBad] = badList.filter((version) => !goodList.includes(version));
  const choose = (side: Side, version: string): Side => {
    const list = [...new Set(badList.map((each) => (each === onlyBad ? version : each)))];
    return withPackage(side, ecosystem, name, Array.isArray(bad) ? list : version);
  };
  const isOneStep = onlyGood && onlyBad && moreGood.length + moreBad.length === 0;
  return [
    {
      category: 'package',
      key: name,
      good: goodList.join(', ') || null,
      bad: badList.join(', ') || null,
      needsInstall: true,
      undo: (side) => withPackage(side, ecosystem, name, good),
      releases: isOneStep ? { ecosystem, good: onlyGood, bad: onlyBad, choose } : undefined,
    },
  ];
}

function namesIn(one: object, other: object): string[] {
  return [...new Set([...Object.keys(one), ...Object.keys(other)])].sort();
}
