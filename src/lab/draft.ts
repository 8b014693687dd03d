import { posix } from 'node:path';
import semver from 'semver';
import { CAPSULE_FORMAT } from '../capsule/format.js';
import { isRepositoryPath } from '../capsule/paths.js';
import type { Capsule } from '../capsule/schema.js';
import { ecosystems } from '../ecosystems/index.js';
import { installableNames, providerOf } from '../ecosystems/toolchains.js';
import type { ReconstructOptions } from '../runs/options.js';
import type { Tree } from '../source/tree.js';
import { usageError } from '../support/errors.js';
import { endOfToday } from './environment/build.js';
import { supplyToolchains } from './environment/toolchains.js';
import type { Lab } from './lab.js';
import { parseRuntime, RUNTIMES, TOOLS } from './runtimes.js';

/** A capsule that holds only what was asked for, to build a machine from. `--env` values stay out of it. */
export function draftCapsule(
  { argv, runtimes = [], env = {} }: ReconstructOptions,
  folder: string,
  variables: Record<string, string> = {},
): Capsule {
  if (!argv[0]) throw usageError('no command to capture', 'Give one, as in: twin capture -- npm test');
  const cwd = posix.normalize(folder).replace(/(?<=.)\/$/, '');
  if (!isRepositoryPath(cwd)) throw usageError(`${folder} is not a folder inside the repository`);
  const asked = runtimes.map((text) => parseRuntime(text));
  const [twice] =
    asked.find(([name, version]) => asked.some((other) => other[0] === name && other[1] !== version)) ?? [];
  if (twice)
    throw usageError(
      `--runtime names two versions of ${twice}, and a capsule has one`,
      'Capture once for each, or check a fix on several with twin verify --runtime.',
    );
  const among = (names: string[]): Record<string, string> =>
    Object.fromEntries(asked.filter(([name]) => names.includes(name)));
  return {
    twin: CAPSULE_FORMAT,
    createdAt: endOfToday(),
    generator: '',
    origin: 'sandbox',
    command: { argv, cwd, exitCode: 0, signal: null, durationMs: 0, outcome: 'pass', failure: null },
    os: {
      ...{ platform: 'linux', arch: '', release: '', libc: 'glibc' },
      ...{ distro: null, distroVersion: null, libcVersion: null },
    },
    ...{ runtimes: among(RUNTIMES), tools: among(TOOLS), packageManagers: [], resolved: {}, repo: null },
    env: Object.fromEntries(
      Object.entries({ LANG: 'C.UTF-8', ...variables }).map(([name, value]) => [
        name,
        { state: 'set', value },
      ]),
    ),
    locale: { timeZone: zoneOf(env.TZ), locale: null },
    redaction: { rulesVersion: 0, valuesIncluded: [], hashedValues: false, scrubbed: {} },
  };
}

/** What was not asked for is as the project declares it. Ranges become releases, since a plan reads them. */
export async function withVersions(lab: Lab, draft: Capsule, tree: Tree): Promise<Capsule> {
  const declared = await Promise.all(ecosystems.map((ecosystem) => ecosystem.defaults?.(draft, tree)));
  const tools = Object.assign({}, ...declared.map((each) => each?.tools), draft.tools);
  const own = ecosystems.map(
    ({ runtime }, at) => runtime && declared[at] && asOnHost(runtime.name, declared[at].runtimes),
  );
  const ranges: Record<string, string> = Object.assign({}, ...(await Promise.all(own)), draft.runtimes);
  const installable = await installableNames();
  const requests = Object.entries(ranges).flatMap(([name, version]) =>
    installable.includes(name) ? { name, version } : [],
  );
  const supplied = await supplyToolchains(lab, requests);
  const runtimes = Object.fromEntries([...supplied].map(([name, { version }]) => [name, version]));
  return { ...draft, os: { ...draft.os, arch: lab.system.arch }, runtimes, tools };
}

/** Of the releases that a project admits, the one that its user has is the likeliest to work, and needs no download. */
async function asOnHost(name: string, declared: Record<string, string>): Promise<Record<string, string>> {
  const fits = (version: string): boolean =>
    semver.validRange(version) !== null && semver.intersects(version, declared[name] ?? '*');
  const own = semver.validRange(declared[name] ?? '*')
    ? (await (await providerOf(name))?.onHost?.(name))?.find(fits)
    : undefined;
  const isPinned = semver.valid(declared[name]) !== null;
  return own && !isPinned ? { ...declared, [name]: own } : declared;
}

/** Programs take a misspelt zone for UTC, and the failure would then just not show. */
function zoneOf(TZ: string | undefined): string {
  const zone = TZ?.replace(/^:/, '') ?? '';
  if (!/^[a-z]+\/[^,]+$/i.test(zone)) return 'UTC';
  try {
    new Intl.DateTimeFormat('en', { timeZone: zone });
    return zone;
  } catch {
    throw usageError(
      `${JSON.stringify(zone)} is not a time zone`,
      'Use an IANA name, such as America/Mexico_City.',
    );
  }
}
