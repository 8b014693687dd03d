import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import semver from 'semver';
import { TwinError } from '../support/errors.js';
import { keyOf } from '../support/hash.js';
import { cachePath } from '../support/home.js';
import { readJson, writeJson } from '../support/json-file.js';

const RECHECK_MS = 24 * 3600_000;

interface Request {
  name: string;
  /** Exact, a range, or null for any. */
  wanted: string | null;
  /** Whatever else decides which versions there are. */
  scope: unknown;
  versions(): Promise<string[]>;
}

/** The version to install. The answer is remembered; an inexact one is looked up again after a day, if online. */
export async function chooseVersion(request: Request): Promise<{ version: string; notes: string[] }> {
  const { name, wanted } = request;
  const range = checkedRange(name, wanted);
  const file = cachePath('versions', `${name}-${keyOf(range, request.scope)}.json`);
  const known = readJson<{ version: string; at: number }>(file);
  let version = known?.version;
  if (!known || (known.version !== range && Date.now() - known.at > RECHECK_MS)) {
    const versions = await request.versions().catch((error) => {
      if (known && error instanceof TwinError) return [known.version];
      throw error;
    });
    version = semver.maxSatisfying(versions, range) ?? nearestVersion(versions, range);
    if (version) remember(file, version);
  }
  if (!version) {
    throw new TwinError('toolchain', `no version of ${name} is to be had`, {
      hint: 'Check the registry or mirror that you have configured.',
    });
  }
  const note = `${name} ${wanted} is not to be had, so the nearest version, ${version}, is used.`;
  return { version, notes: semver.satisfies(version, range) ? [] : [note] };
}

export function checkedRange(name: string, wanted: string | null): string {
  const range = wanted === null ? '*' : wanted.length <= 100 && semver.validRange(wanted);
  if (range && semver.minVersion(range)) return range;
  throw new TwinError('bad-version', `${JSON.stringify(wanted?.slice(0, 100))} is not a version of ${name}`, {
    hint: 'Correct the version, or capture again.',
  });
}

/** The release with the closest major, then minor, then patch number. A tie goes to the older one. */
export function nearestVersion(versions: string[], range: string): string | undefined {
  const target = semver.minVersion(range) ?? new semver.SemVer('0.0.0');
  const ordinal = ({ major, minor, patch }: semver.SemVer): number => major * 1e8 + minor * 1e4 + patch;
  const distance = (version: semver.SemVer): number =>
    Math.abs(version.major - target.major) * 1e10 + Math.abs(ordinal(version) - ordinal(target));
  return versions
    .map((version) => new semver.SemVer(version))
    .filter((version) => version.prerelease.length === 0)
    .sort((a, b) => distance(a) - distance(b) || a.compare(b))[0]?.version;
}

function remember(file: string, version: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeJson(file, { version, at: Date.now() });
}
