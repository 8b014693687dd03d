import { isDeepStrictEqual } from 'node:util';
import semver from 'semver';
import type { Capsule } from '../../capsule/schema.js';
import type { ProjectDefaults } from '../../ecosystems/ecosystem.js';
import { isSourceFile } from '../../ecosystems/files.js';
import { ecosystems } from '../../ecosystems/index.js';
import { ecosystemOfProgram } from '../../ecosystems/programs.js';
import type { Clues } from '../../factors/factor.js';
import {
  deferredButClock,
  deferredIn,
  differencesBetween,
  firstSituationOf,
  guessesAt,
  othersThan,
  withUsualValues,
  wordsFor,
} from '../../factors/index.js';
import type { Change } from '../../factors/situation.js';
import type { Lab } from '../../lab/lab.js';
import type { Snapshot } from '../../source/snapshot.js';
import { withEntry } from '../../support/collections.js';
import { byVersion, neighbourReleases, releasesOf } from './releases.js';
import { type Side, sideOf, withPackage, withToolchain } from './side.js';

const MAX_LIBRARIES = 4;

/** A side that should pass. They are tried in order, until one does. */
export interface PassingSide {
  label: string;
  side: Side;
  /** One unusual value. It waits for the budget, and a pass that skips the failing tests does not count. */
  isExtra?: boolean;
}

export interface Ends {
  failing: Capsule;
  bad: Side;
  /** The names of the toolchains that the failing side runs on. */
  used: string[];
  clues: Clues;
}

/** The passing capsule: on the failing side's clock if that was today's, else or after that on its own. */
export function* sidesOfCapsule(
  lab: Lab,
  { bad, failing, clues }: Ends,
  good: Capsule,
  commit: Snapshot,
): Iterable<PassingSide> {
  const own = sideOf(good, commit, firstSituationOf(good));
  // A value that the passing capsule hides is not known to differ, and unsetting it would be a guess.
  const hidden = Object.keys(bad.env).filter(
    (name) => good.env[name]?.state === 'set' && own.env[name] === undefined,
  );
  const deferred = deferredButClock(good);
  const isInPlay = (change: Change): boolean => Object.keys(change).some((field) => Reflect.get(bad, field));
  const side: Side = Object.assign(
    { ...own, env: hidden.reduce((env, name) => withEntry(env, name, bad.env[name]), own.env) },
    ...deferred.filter(isInPlay),
  );
  if (bad.clock === null) yield { label: 'the passing side', side };
  const ofFailing = deferredIn(failing);
  const differing = deferred.filter(
    (change) => !isInPlay(change) && !ofFailing.some((each) => isDeepStrictEqual(each, change)),
  );
  const guesses = guessesAt(side, { ...clues, capsule: good, unknownVariables: [] });
  for (const change of [...differing, ...guesses])
    yield {
      label: `the passing side with ${wordsFor(side, change).join(', ')}`,
      side: { ...side, ...change },
    };
  if (lab.options.clock !== 'now') {
    yield {
      label: 'the passing side at its time of capture',
      side: { ...side, clock: new Date(good.createdAt).toISOString() },
    };
  }
}

/** The project's own defaults, then what else might pass: older libraries, each factor's other values, other runtimes. */
export async function* sidesOfDefaults(
  lab: Lab,
  ends: Ends,
  keepsInstall = false,
): AsyncIterable<PassingSide> {
  const { failing, bad } = ends;
  const declared = (
    await Promise.all(ecosystems.map((each) => each.defaults?.(failing, bad.commit.tree)))
  ).filter((defaults) => defaults != null);
  const plain = plainSide(bad, keepsInstall ? [] : declared);
  const [first = plain, ...others] = keepsInstall ? [] : await onOtherToolchains(lab, ends, plain, declared);
  const label = (side: Side): string => {
    const changed = ends.used.filter((name) => side.toolchains[name] !== bad.toolchains[name]);
    return ["the project's defaults", ...changed.map((name) => `${name} ${side.toolchains[name]}`)].join(
      ', ',
    );
  };
  for (const side of [first, plain]) yield { label: label(side), side };
  if (bad.diff !== '' || bad.files.length > 0) {
    // The diff may hold the very file that the command names.
    for (const side of [first, plain]) {
      yield {
        label: `${label(side)}, with the reporter's diff`,
        side: { ...side, diff: bad.diff, files: bad.files },
      };
    }
  }
  if (failing.bundle && !keepsInstall) yield* onOlderLibraries(lab, plain);
  const mayMoveClock = lab.options.clock !== 'now';
  for (const change of othersThan(bad, ends.clues).filter((each) => mayMoveClock || !('clock' in each))) {
    const label = differencesBetween({ ...bad, ...change }, bad)
      .map(({ words }) => words.good)
      .join(', ');
    if (label) yield { label, side: { ...bad, ...change }, isExtra: true };
  }
  for (const side of others) yield { label: label(side), side };
  const compilers = keepsInstall ? [] : ecosystems.flatMap((each) => each.compilers ?? []);
  for (const name of compilers.filter((each) => ends.used.includes(each)))
    for (const version of neighbourReleases(name, await releasesOf(lab, name), bad.toolchains[name] ?? ''))
      yield { label: `${name} ${version}`, side: withToolchain(bad, name, version), isExtra: true };
}

function plainSide(bad: Side, declared: ProjectDefaults[]): Side {
  const locked = declared.flatMap((defaults) => Object.entries(defaults.resolved));
  const packages = Object.entries(bad.packages).map(([ecosystem, installed]) => {
    const versions = new Map(Object.entries(locked.find(([name]) => name === ecosystem)?.[1] ?? {}));
    return [
      ecosystem,
      Object.fromEntries(Object.entries(installed).map(([name, own]) => [name, versions.get(name) ?? own])),
    ];
  });
  return {
    ...withUsualValues(bad),
    packages: Object.fromEntries(packages),
    builds: bad.builds.map(
      (own) =>
        declared.flatMap(({ builds = [] }) => builds).find(({ folder }) => folder === own.folder) ?? own,
    ),
    diff: '',
    files: [],
  };
}

/** A package manager changes only if the project asks for another; a runtime does wherever it may. */
async function onOtherToolchains(
  lab: Lab,
  { failing, used }: Ends,
  plain: Side,
  declared: ProjectDefaults[],
): Promise<Side[]> {
  const ranges = new Map(
    declared.flatMap(({ runtimes, tools }) => Object.entries({ ...tools, ...runtimes })),
  );
  const choices = await Promise.all(
    used.map(async (name) => {
      const own = plain.toolchains[name];
      const range = ranges.get(name) ?? '*';
      const fits = (version: string): boolean => semver.satisfies(semver.coerce(version) ?? '', range);
      const isRuntime = Object.hasOwn(failing.runtimes, name);
      if (!own || (fits(own) && (!isRuntime || semver.valid(range)))) return { name, versions: [] };
      const supported = (await releasesOf(lab, name)).filter(fits);
      return { name, versions: isRuntime ? neighbourReleases(name, supported, own) : supported.slice(-1) };
    }),
  );
  const count = Math.max(0, ...choices.map(({ versions }) => versions.length));
  return Array.from({ length: count }, (_, at) =>
    choices.reduce((side, { name, versions }) => {
      const version = versions[at] ?? versions[0];
      return version ? withToolchain(side, name, version) : side;
    }, plain),
  );
}

/** A bundle shows a bug in a library that it imports, so go back through that one's releases in growing steps. */
async function* onOlderLibraries(lab: Lab, plain: Side): AsyncIterable<PassingSide> {
  const { tree } = plain.commit;
  const sources = await Promise.all(tree.paths.filter(isSourceFile).map((path) => tree.read(path)));
  const imported = new Set(
    [
      ...sources
        .join('\n')
        .matchAll(/\b(?:from|import|require|use)[\s(]{1,20}["']?(@[\w.-]+\/[\w.-]+|[\w-]+)/g),
    ].map((match) => match[1]?.toLowerCase().replaceAll('_', '-')),
  );
  const libraries = Object.entries(plain.packages)
    .flatMap(([ecosystem, packages]) =>
      Object.entries(packages).map(([name, version]) => ({ ecosystem, name, version })),
    )
    .filter(({ name }) => imported.has(name.replaceAll('_', '-')) && !ecosystemOfProgram(name));
  for (const { ecosystem, name, version } of libraries.slice(0, MAX_LIBRARIES)) {
    const own = [version].flat().sort(byVersion).at(-1) ?? '';
    const older = (await releasesOf(lab, name, ecosystem)).filter((release) => byVersion(release, own) < 0);
    for (let back = 1; back < 2 * older.length; back *= 2) {
      const release = older.at(-Math.min(back, older.length)) ?? own;
      const pinned = Array.isArray(version)
        ? [...new Set(version.map((each) => (each === own ? release : each)))]
        : release;
      yield {
        label: `the project's defaults, ${name} ${release}`,
        side: withPackage(plain, ecosystem, name, pinned),
      };
    }
  }
}
