import { posix } from 'node:path';
import { CAPSULE_FORMAT } from '../../capsule/format.js';
import { isRepositoryPath } from '../../capsule/paths.js';
import type { Capsule } from '../../capsule/schema.js';
import { ecosystems } from '../../ecosystems/index.js';
import { endOfToday } from '../../lab/environment/build.js';
import { supplyToolchains } from '../../lab/environment/toolchains.js';
import type { Lab } from '../../lab/lab.js';
import type { ReconstructOptions } from '../../runs/options.js';
import type { Tree } from '../../source/tree.js';
import { usageError } from '../../support/errors.js';
import { providerOf } from '../../toolchains/index.js';

const RUNTIMES = ['node', 'bun', 'python', 'go', 'rustc', 'java'];
const TOOLS = ['npm', 'pnpm', 'yarn', 'uv', 'poetry', 'tox', 'maven', 'gradle'];
const OTHER_NAMES = new Map([
  ['nodejs', 'node'],
  ['python3', 'python'],
  ['golang', 'go'],
  ['rust', 'rustc'],
  ['jdk', 'java'],
]);

/** A capsule that holds only what was asked for, to build a machine from. `--env` values stay out of it. */
export function draftCapsule({ argv, runtimes = [], env = {} }: ReconstructOptions, folder: string): Capsule {
  if (!argv[0]) throw usageError('no command to capture', 'Give one, as in: twin capture -- npm test');
  const cwd = posix.normalize(folder).replace(/(?<=.)\/$/, '');
  if (!isRepositoryPath(cwd)) throw usageError(`${folder} is not a folder inside the repository`);
  const asked = runtimes.map(parseRuntime);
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
    env: { LANG: { state: 'set', value: 'C.UTF-8' } },
    locale: { timeZone: zoneOf(env.TZ), locale: null },
    redaction: { rulesVersion: 0, valuesIncluded: [], hashedValues: false, scrubbed: {} },
  };
}

/** What was not asked for is as the project declares it. Ranges become releases, since a plan reads them. */
export async function withVersions(lab: Lab, draft: Capsule, tree: Tree): Promise<Capsule> {
  const declared = await Promise.all(ecosystems.map((ecosystem) => ecosystem.defaults(draft, tree)));
  const tools = Object.assign({}, ...declared.map((each) => each?.tools), draft.tools);
  const ranges: Record<string, string> = Object.assign(
    {},
    ...declared.map((each) => each?.runtimes),
    draft.runtimes,
  );
  const requests = Object.entries(ranges).flatMap(([name, version]) =>
    providerOf(name) ? { name, version } : [],
  );
  const supplied = await supplyToolchains(lab, requests);
  const runtimes = Object.fromEntries([...supplied].map(([name, { version }]) => [name, version]));
  return { ...draft, os: { ...draft.os, arch: lab.system.arch }, runtimes, tools };
}

function parseRuntime(text: string): [name: string, version: string] {
  const [, given = '', version] = /^([a-z\d]+)@v?([\d<>=^~*][\w .<>=^~*|+-]{0,80})$/i.exec(text) ?? [];
  if (!version)
    throw usageError(
      `--runtime takes name@version, not ${JSON.stringify(text)}`,
      'Write it like node@18.12.',
    );
  const name = OTHER_NAMES.get(given.toLowerCase()) ?? given.toLowerCase();
  const known = [...RUNTIMES, ...TOOLS];
  if (known.includes(name)) return [name, version];
  throw usageError(`twin cannot install ${given}`, `--runtime takes ${known.join(', ')}.`);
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
