import { posix } from 'node:path';
import semver from 'semver';
import type { Capsule } from '../../capsule/schema.js';
import { recordOf, textOf } from '../../support/shapes.js';
import type { ProjectDefaults, ProjectFiles } from '../ecosystem.js';
import { readManifest } from './locate.js';
import { readLockfile } from './project.js';
import { askedVersion, readSetup } from './setup.js';

const VERSION_FILES = { node: ['.nvmrc', '.node-version'], bun: ['.bun-version'] };

export async function defaults(capsule: Capsule, files: ProjectFiles): Promise<ProjectDefaults | null> {
  const setup = await readSetup(capsule, files);
  if (!setup) return null;
  const found: ProjectDefaults = { runtimes: {}, tools: {}, resolved: {} };
  const folders = [...new Set([...setup.folders, '.'])];
  const [installer] = setup.installers;
  for (const runtime of installer?.manager === 'bun' ? (['node', 'bun'] as const) : (['node'] as const)) {
    const declared = await Promise.all(folders.map((folder) => declaredRuntime(files, folder, runtime)));
    const version = declared.flat().find((each) => each && semver.validRange(each));
    if (version) found.runtimes[runtime] = version.replace(/^v/, '');
  }
  const manifests = await Promise.all(folders.map((folder) => readManifest(files, folder)));
  found.supported = manifests.map(({ engines }) => textOf(recordOf(engines).node)).find(Boolean);
  if (!installer) return found;
  const { folder, manager } = installer;
  const version = await askedVersion(files, folder, manager);
  if (version) found[manager === 'bun' ? 'runtimes' : 'tools'][manager] = version;
  const lock = (await readLockfile(files, folder, manager))?.parsed;
  if (lock)
    found.resolved.node = Object.fromEntries(
      [...lock.versions].map(([name, versions]) => [name, versions.toSorted()]),
    );
  return found;
}

/** Candidates, the most exact source first. */
async function declaredRuntime(
  files: ProjectFiles,
  folder: string,
  runtime: 'node' | 'bun',
): Promise<(string | undefined)[]> {
  const read = (name: string): Promise<string | null> => files.read(posix.join(folder, name));
  const [manifest, toolVersions, ...texts] = await Promise.all([
    readManifest(files, folder),
    read('.tool-versions'),
    ...VERSION_FILES[runtime].map(read),
  ]);
  return [
    ...texts.map((text) => text?.match(/^[^#\s]+/m)?.[0]),
    toolVersions?.match(new RegExp(`^${runtime}(?:js)? +(\\S+)`, 'm'))?.[1],
    textOf(recordOf(manifest.volta)[runtime]),
    textOf(recordOf(manifest.engines)[runtime]),
  ];
}
