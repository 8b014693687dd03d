import { isDeepStrictEqual } from 'node:util';
import type { Capsule } from '../../capsule/schema.js';
import { digest } from '../../factors/digest.js';
import type { Factor } from '../../factors/factor.js';
import { differencesBetween } from '../../factors/index.js';
import { splitByFile } from '../../source/patch.js';
import { withEntry } from '../../support/collections.js';
import { own } from '../../support/shapes.js';
import { type Side, withPackage, withToolchain } from './side.js';
import type { WordedCause } from './wording.js';

/** One difference that a trial can take from the failing side. */
export interface Candidate extends WordedCause {
  factor?: Factor;
  needsInstall: boolean;
  /** Gives a side the passing side's value. */
  undo(side: Side): Side;
  /** For a difference between two releases of one thing. */
  releases?: { ecosystem?: string; good: string; bad: string; choose(side: Side, version: string): Side };
}

/** The differences between two sides, those that need no install first. `used` names the toolchains in play. */
export function candidatesBetween(good: Side, bad: Side, failing: Capsule, used: string[]): Candidate[] {
  const all = [
    ...factors(good, bad, failing),
    ...includedFiles(good, bad),
    ...diff(good, bad),
    ...buildOptions(good, bad),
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

function factors(good: Side, bad: Side, failing: Capsule): Candidate[] {
  // On Windows and macOS the language is a setting of the system, which replay turns into LANG.
  const isSystemLanguage = (key: string): boolean =>
    key === 'LANG' && Boolean(bad.env.LANG) && !failing.env.LANG?.value;
  return differencesBetween(good, bad).map(({ undo, category, ...difference }) => ({
    ...difference,
    category: isSystemLanguage(difference.key) ? 'locale' : category,
    needsInstall: false,
    undo: (side) => ({ ...side, ...undo(side) }),
  }));
}

function includedFiles(good: Side, bad: Side): Candidate[] {
  return [...new Set([...good.files, ...bad.files].map(({ path }) => path))].flatMap((path): Candidate[] => {
    const [one, other] = [good, bad].map(({ files }) => files.find((file) => file.path === path));
    if (isDeepStrictEqual(one, other)) return [];
    const [goodValue = null, badValue = null] = [one, other].map((file) => file && digest(file.content));
    return [
      {
        ...{ category: 'file', key: path, good: goodValue, bad: badValue, needsInstall: false },
        words: {
          good: one ? `the passing side's ${path}` : `no ${path}`,
          bad: other ? `the reporter's ${path}` : `no ${path}`,
        },
        undo: (side) => ({
          ...side,
          files: [...side.files.filter((file) => file.path !== path), ...(one ? [one] : [])],
        }),
      },
    ];
  });
}

function diff(good: Side, bad: Side): Candidate[] {
  if (good.diff === bad.diff) return [];
  const text = (side: Side): string | null => {
    const count = splitByFile(side.diff).length;
    return count === 0 ? null : `${count} changed file${count === 1 ? '' : 's'}`;
  };
  const undo = (side: Side): Side => ({ ...side, diff: good.diff });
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

function buildOptions(good: Side, bad: Side): Candidate[] {
  return bad.builds.flatMap(({ tool, options }, at) => {
    const other = good.builds[at]?.tool === tool ? good.builds[at].options : options;
    return namesIn(other, options).flatMap((key): Candidate[] => {
      const [goodValue = null, badValue = null] = [own(other, key), own(options, key)];
      if (goodValue === badValue) return [];
      const word = (value: string | null): string =>
        value === null ? `the default ${key}` : `${key}=${value}`;
      const undo = (side: Side): Side => ({
        ...side,
        builds: side.builds.map((build, index) =>
          index === at ? { ...build, options: withEntry(build.options, key, goodValue ?? undefined) } : build,
        ),
      });
      const words = { good: word(goodValue), bad: word(badValue) };
      return [{ category: 'build', key, good: goodValue, bad: badValue, words, needsInstall: true, undo }];
    });
  });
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
