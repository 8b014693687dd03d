import { ecosystems } from '../../ecosystems/index.js';
import { providerOf } from '../../ecosystems/toolchains.js';
import type { Lab } from '../../lab/lab.js';
import { TwinError } from '../../support/errors.js';

export const byVersion = new Intl.Collator('en', { numeric: true }).compare;

/** The releases of a package, or with no ecosystem of a toolchain, oldest first. Empty when unknown. */
export async function releasesOf(lab: Lab, name: string, ecosystem?: string): Promise<string[]> {
  try {
    const versions = await (ecosystem === undefined
      ? (await providerOf(name))?.versions(name, lab)
      : ecosystems.find((each) => each.name === ecosystem)?.publishedVersions?.(name, lab.registries));
    return (versions ?? [])
      .filter((version) => /^v?\d+(\.\d+)*(\.post\d+|\+[\w.]+)?$/.test(version))
      .sort(byVersion);
  } catch (error) {
    if (!(error instanceof TwinError)) throw error;
    lab.journal.note(`The releases of ${name} could not be listed: ${error.message}.`);
    return [];
  }
}

/** The path from one release to another, both included, in either direction. */
export function releasesFromTo(releases: string[], from: string, to: string): string[] {
  const direction = Math.sign(byVersion(to, from));
  const between = releases.filter(
    (version) => byVersion(version, from) * direction > 0 && byVersion(to, version) * direction > 0,
  );
  return [from, ...(direction < 0 ? between.toReversed() : between), to];
}

/**
 * Other releases that a project is likely to run on: the newest of the reporter's own line, of the next
 * line, of the one before, and of the last.
 */
export function neighbourReleases(name: string, releases: string[], own: string): string[] {
  const { runtime } = ecosystems.find((each) => each.runtime?.name === name) ?? {};
  const parts = runtime?.lineParts ?? 2;
  const lineOf = (version: string): string => version.split('.').slice(0, parts).join('.');
  const isLasting = (version: string): boolean => runtime?.isLasting?.(lineOf(version)) ?? true;
  const newest = [...new Map(releases.map((version) => [lineOf(version), version])).values()];
  const order = (version: string): number => byVersion(lineOf(version), lineOf(own));
  const later = newest.filter((version) => order(version) > 0 && isLasting(version));
  const earlier = newest.filter((version) => order(version) < 0 && isLasting(version));
  const choices = [newest.find((version) => order(version) === 0), later[0], earlier.at(-1), later.at(-1)];
  return [...new Set(choices)]
    .filter((version) => version !== undefined)
    .filter((version) => version !== own);
}
