import type { Capsule } from '../capsule/schema.js';
import { canonicalZone } from '../support/zone-names.js';
import { digest } from './digest.js';
import { type DifferenceCategory, differenceCategories, type Facts } from './factor.js';
import { factors } from './index.js';

/** One fact that differs. Null stands for absent or unknown. */
export interface Difference {
  category: DifferenceCategory;
  key: string;
  a: string | null;
  b: string | null;
}

export function compareCapsules(a: Capsule, b: Capsule): Difference[] {
  const [ofA, ofB] = [factsOf(a, b), factsOf(b, a)];
  return differenceCategories.flatMap((category) => {
    const [left, right] = [ofA, ofB].map(
      (all) => new Map(all.flatMap((facts) => Object.entries(facts[category] ?? {}))),
    );
    const isKnown = (key: string): boolean =>
      [left, right].every((facts) => !facts?.has(key) || facts.get(key) !== undefined);
    return [...new Set([left, right].flatMap((facts) => [...(facts?.keys() ?? [])]))]
      .filter(isKnown)
      .sort()
      .map((key) => ({ category, key, a: left?.get(key) ?? null, b: right?.get(key) ?? null }))
      .filter(differs);
  });
}

function factsOf(capsule: Capsule, other: Capsule): Partial<Record<DifferenceCategory, Facts>>[] {
  const { platform, arch, release, distro, distroVersion, libc, libcVersion } = capsule.os;
  const managers = capsule.packageManagers.map(({ name, version }) => [name, version]);
  return [
    ...factors.map((factor) => factor.facts(capsule, other)),
    {
      runtime: capsule.runtimes,
      tool: { ...Object.fromEntries(managers), ...capsule.tools },
      package: packageFacts(capsule),
      build: Object.assign({}, ...(capsule.builds ?? []).map(({ options }) => options)),
      source: sourceFacts(capsule),
      system: { platform, arch, release, distro, distroVersion, libc, libcVersion },
    },
  ];
}

function differs({ category, key, a, b }: Difference): boolean {
  const isZone = category === 'timezone' || (category === 'env' && key === 'TZ');
  return isZone && a && b ? canonicalZone(a) !== canonicalZone(b) : a !== b;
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
