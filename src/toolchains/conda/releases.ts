import { mkdir, readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import semver from 'semver';
import { platformOf, searchVersions } from '../../support/conda/client.js';
import { TwinError } from '../../support/errors.js';
import { cachePath } from '../../support/home.js';
import { writeWhole } from '../../support/json-file.js';
import type { ToolchainContext } from '../toolchain.js';

const DAY_MS = 24 * 60 * 60_000;
const EXACT = /^\d+\.\d+\.\d+[\w.+-]*$/;

/** The release for an exact version, a range or null. The stored list serves unless a newer one might do better. */
export async function chooseRelease(
  name: string,
  wanted: string | null,
  context: ToolchainContext,
): Promise<string> {
  const stored = await storedReleases(name, context);
  const release =
    (stored && matchingRelease(stored.releases, wanted)) ??
    bestRelease(await listReleases(name, context), wanted);
  if (release) return release;
  throw new TwinError('toolchain-unavailable', `conda-forge has no ${name} for ${platformOf(context)}`, {
    hint: 'Try a backend with another CPU.',
  });
}

/** Oldest first. Asked for once a day; an older list serves when conda-forge cannot be reached. */
export async function listReleases(name: string, context: ToolchainContext): Promise<string[]> {
  const stored = await storedReleases(name, context);
  if (stored?.fresh) return stored.releases;
  const found = await searchVersions(name, context).catch((error: unknown) => {
    if (!stored || context.signal?.aborted) throw error;
    return stored.releases;
  });
  const releases = sortedReleases(found);
  if (releases.length === 0) return releases;
  const file = listFile(name, context);
  await mkdir(dirname(file), { recursive: true });
  writeWhole(file, releases.join('\n'));
  return releases;
}

export function sortedReleases(releases: string[]): string[] {
  return [...new Set(releases)].sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}

export function bestRelease(releases: string[], wanted: string | null): string | undefined {
  return matchingRelease(releases, wanted) ?? nearestRelease(releases.filter(isStable), wanted ?? '');
}

export function matchingRelease(releases: string[], wanted: string | null): string | undefined {
  if (wanted !== null && EXACT.test(wanted)) {
    return releases.findLast((release) => release === wanted || release.startsWith(`${wanted}.`));
  }
  return releases.findLast(
    (release) => isStable(release) && semver.satisfies(numbersOf(release).join('.'), wanted ?? '*'),
  );
}

export function isStable(release: string): boolean {
  return /^\d+(\.\d+)+$/.test(release);
}

/** Nearest by major, then minor, then patch number. Of two as near, the later. */
function nearestRelease(releases: string[], wanted: string): string | undefined {
  const target = numbersOf(wanted);
  const distance = (release: string): number => {
    const numbers = numbersOf(release);
    const level = numbers.findIndex((number, index) => number !== target[index]);
    if (level === -1) return 0;
    const gap = (numbers[level] ?? 0) - (target[level] ?? 0);
    return (2 - level) * 1e6 + Math.abs(gap);
  };
  return releases.toReversed().sort((a, b) => distance(a) - distance(b))[0];
}

function numbersOf(version: string): number[] {
  const { major = 0, minor = 0, patch = 0 } = semver.coerce(version) ?? {};
  return [major, minor, patch];
}

async function storedReleases(
  name: string,
  context: ToolchainContext,
): Promise<{ releases: string[]; fresh: boolean } | null> {
  const file = listFile(name, context);
  const stats = await stat(file).catch(() => null);
  if (!stats) return null;
  return { releases: (await readFile(file, 'utf8')).split('\n'), fresh: Date.now() - stats.mtimeMs < DAY_MS };
}

function listFile(name: string, context: ToolchainContext): string {
  return cachePath('conda', 'releases', platformOf(context), `${name}.txt`);
}
