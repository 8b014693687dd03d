import { sha256 } from '../support/hash.js';
import type { Capsule } from './schema.js';
import { canonicalZone, timeZoneOf } from './time-zone.js';

export const differenceCategories = [
  'env',
  'timezone',
  'locale',
  'runtime',
  'tool',
  'package',
  'source',
  'clock',
  'system',
] as const;

export type DifferenceCategory = (typeof differenceCategories)[number];

/** One fact that differs. Null stands for absent or unknown. */
export interface Difference {
  category: DifferenceCategory;
  key: string;
  a: string | null;
  b: string | null;
}

type Facts = Record<string, string | null>;

const factsByCategory: Record<DifferenceCategory, (capsule: Capsule, other: Capsule) => Facts> = {
  env: variableFacts,
  timezone: (capsule) => ({ timeZone: timeZoneOf(capsule) }),
  locale: ({ locale }) => ({ locale: locale.locale }),
  runtime: ({ runtimes }) => runtimes,
  tool: ({ tools, packageManagers }) => ({
    ...Object.fromEntries(packageManagers.map(({ name, version }) => [name, version])),
    ...tools,
  }),
  package: packageFacts,
  source: sourceFacts,
  // The minutes between two captures explain nothing; another day can.
  clock: ({ createdAt }) => ({ date: new Date(createdAt).toISOString().slice(0, 10) }),
  system: systemFacts,
};

export function compareCapsules(a: Capsule, b: Capsule): Difference[] {
  return differenceCategories.flatMap((category) => {
    const left = new Map(Object.entries(factsByCategory[category](a, b)));
    const right = new Map(Object.entries(factsByCategory[category](b, a)));
    return [...new Set([...left.keys(), ...right.keys()])]
      .sort()
      .map((key) => ({ category, key, a: left.get(key) ?? null, b: right.get(key) ?? null }))
      .filter(differs);
  });
}

function differs({ category, key, a, b }: Difference): boolean {
  const isZone = category === 'timezone' || (category === 'env' && key === 'TZ');
  return isZone && a && b ? canonicalZone(a) !== canonicalZone(b) : a !== b;
}

function variableFacts(capsule: Capsule, other: Capsule): Facts {
  const otherVariables = new Map(Object.entries(other.env));
  return Object.fromEntries(
    Object.entries(capsule.env).map(([name, { state, value, hash }]) => {
      if (state !== 'set') return [name, state === 'empty' ? '' : null];
      const counterpart = otherVariables.get(name);
      // A value that only one side shows is not known to differ.
      const isHiddenThere = counterpart?.state === 'set' && counterpart.value === undefined;
      if (value !== undefined && !isHiddenThere) return [name, value];
      return [name, hash && counterpart?.hash ? `(set, hash ${hash})` : '(set)'];
    }),
  );
}

function packageFacts({ resolved }: Capsule): Facts {
  const versions = new Map<string, string[]>();
  for (const [name, found] of Object.values(resolved).flatMap((packages) => Object.entries(packages ?? {}))) {
    versions.set(name, [...(versions.get(name) ?? []), found].flat());
  }
  return Object.fromEntries([...versions].map(([name, list]) => [name, list.sort().join(', ')]));
}

function sourceFacts({ command, repo, packageManagers, files = [], bundle = [] }: Capsule): Facts {
  return {
    command: command.argv.join(' '),
    cwd: command.cwd,
    remote: repo?.remote ?? null,
    commit: repo?.commit ?? null,
    diff: repo?.diff || repo?.latin1Diff ? digest(repo.diff + (repo.latin1Diff ?? '')) : null,
    untracked: repo?.untracked.toSorted().join(', ') || null,
    ...Object.fromEntries([
      ...packageManagers.flatMap(({ lockfile, lockfileSha256 }) =>
        lockfile && lockfileSha256 ? [[lockfile, `sha256:${lockfileSha256.slice(0, 12)}`]] : [],
      ),
      ...[...bundle, ...files].map(({ path, content }) => [path, digest(content)]),
    ]),
  };
}

function systemFacts(capsule: Capsule, other: Capsule): Facts {
  const { umask, ...os } = capsule.os;
  const facts = { ...os, umask: umask?.toString(8).padStart(3, '0') };
  // Optional facts are compared only where both capsules have them.
  return Object.fromEntries(
    Object.entries(facts)
      .filter(([key, value]) => value !== undefined && key in other.os)
      .map(([key, value]) => [key, value === null ? null : String(value)]),
  );
}

function digest(text: string): string {
  return `sha256:${sha256(text).slice(0, 12)}`;
}
