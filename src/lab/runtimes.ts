// Runtimes by name and version: those that a user names, and those that a project supports.
import semver from 'semver';
import type { Capsule } from '../capsule/schema.js';
import { ecosystems } from '../ecosystems/index.js';
import { providerOf } from '../ecosystems/toolchains.js';
import { versionsInWorkflows } from '../source/ci-runtimes.js';
import type { Tree } from '../source/tree.js';
import { usageError } from '../support/errors.js';
import type { Lab } from './lab.js';

export const RUNTIMES = ecosystems.flatMap(({ runtime, choices }) =>
  [runtime?.name ?? [], choices?.runtimes ?? []].flat(),
);
export const TOOLS = ecosystems.flatMap(({ choices }) => choices?.tools ?? []);

export function parseRuntime(text: string, known = [...RUNTIMES, ...TOOLS]): [name: string, version: string] {
  const [, given = '', version] = /^([a-z\d]+)@v?([\d<>=^~*][\w .<>=^~*|+-]{0,80})$/i.exec(text) ?? [];
  if (!version)
    throw usageError(
      `--runtime takes name@version, not ${JSON.stringify(text)}`,
      'Write it like node@18.12.',
    );
  const lower = given.toLowerCase();
  const name = ecosystems.find(({ runtime }) => runtime?.spelling.test(lower))?.runtime?.name ?? lower;
  if (known.includes(name)) return [name, version];
  throw usageError(`twin cannot install ${given}`, `--runtime takes ${known.join(', ')}.`);
}

/** The oldest and the newest release line of each runtime in use, by the manifests and the workflows together. */
export async function supportedRuntimes(
  lab: Lab,
  capsule: Capsule,
  tree: Tree,
  used: string[],
): Promise<[string, string][]> {
  const found = await Promise.all(
    ecosystems
      .flatMap(({ runtime, defaults }) =>
        runtime && used.includes(runtime.name) ? { runtime, defaults } : [],
      )
      .map(async ({ runtime: { name, spelling, lineParts }, defaults }): Promise<[string, string][]> => {
        const range = (await defaults?.(capsule, tree))?.supported;
        const key = new RegExp(`${spelling.source.replace(/\$$/, '')}(?:[-_]?versions?)?$`, 'i');
        const tested = await versionsInWorkflows(tree, key);
        const lowest = range && semver.validRange(range) ? semver.minVersion(range) : null;
        const floor =
          lowest && lowest.version !== '0.0.0'
            ? [lowest.major, lowest.minor].slice(0, lowest.minor ? 2 : lineParts).join('.')
            : [];
        const newest =
          range && tested.length === 0
            ? semver.maxSatisfying((await (await providerOf(name))?.versions(name, lab)) ?? [], range)
            : null;
        const versions = [floor, tested, newest ?? []]
          .flat()
          .sort(new Intl.Collator('en', { numeric: true }).compare);
        return [...new Set([versions[0], versions.at(-1)])].flatMap((version) =>
          version ? [[name, version]] : [],
        );
      }),
  );
  return found.flat();
}
