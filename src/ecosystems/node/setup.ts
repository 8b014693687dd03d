import { posix } from 'node:path';
import semver from 'semver';
import type { Capsule } from '../../capsule/schema.js';
import type { InstallPlan, ProjectFiles } from '../ecosystem.js';
import { languageOf, toolOf } from './command.js';
import {
  declaredManager,
  installFolder,
  isManager,
  likelyManager,
  type Manager,
  packageFolders,
  readManifest,
} from './locate.js';
import { type Installer, readLockfile } from './project.js';

/** What a project gets that names no version. */
const USUAL: Record<string, string> = { pnpm: '10', yarn: '1', bun: '1' };
/** npm's major versions, each with the oldest Node that can run it and the first that shipped with it. */
const NPM_RELEASES = [
  { npm: '12', runsOn: '20.17.0', shippedWith: null },
  { npm: '11', runsOn: '18.17.0', shippedWith: '24.0.0' },
  { npm: '10', runsOn: '16.14.0', shippedWith: '18.17.0' },
  { npm: '9', runsOn: '14.17.0', shippedWith: null },
  { npm: '8', runsOn: '12.13.0', shippedWith: '15.0.0' },
  { npm: '6', runsOn: '0.0.0', shippedWith: '0.0.0' },
];

export interface Setup {
  /** Null when the command uses Node but no package. */
  installer: Installer | null;
  /** The folders with a manifest above the command. */
  folders: string[];
  /** The capsule's version of a tool, or the best guess. */
  versionOf(name: string): string | null;
  notes: string[];
}

/** How the reporter's project was installed. Null when it does not use Node. */
export async function readSetup(capsule: Capsule, files: ProjectFiles): Promise<Setup | null> {
  const { argv, cwd } = capsule.command;
  const entries = capsule.packageManagers.filter(
    ({ ecosystem, name }) => ecosystem === 'node' && isManager(name),
  );
  const entry = entries.find(({ name }) => name === toolOf(argv[0] ?? '')) ?? entries[0];
  const folders = packageFolders(files, cwd, argv);
  const recorded = folders.find((folder) => folder === entry?.directory);
  const folder = recorded ?? (await installFolder(files, folders));
  const language = languageOf(argv);
  const hasPackages = Object.keys(capsule.resolved.node ?? {}).length > 0;
  if (language !== 'javascript' && (folder === undefined || (language === 'other' && !hasPackages)))
    return null;

  const versions = new Map(Object.entries({ ...capsule.tools, ...capsule.runtimes }));
  if (entry?.version && !versions.has(entry.name)) versions.set(entry.name, entry.version);
  const { npm, notes } = suitableNpm(versions.get('npm'), versions.get('node'));
  versions.set('npm', npm);
  const versionOf = (name: string): string | null => versions.get(name) ?? USUAL[name] ?? null;
  if (folder === undefined) return { installer: null, folders, versionOf, notes };

  const manifest = await readManifest(files, folder);
  const manager = isManager(entry?.name) ? entry.name : likelyManager(files, folder, manifest, argv);
  const asked = await askedVersion(files, folder, manager);
  // A global Yarn 1 only launches the later Yarn that a project holds or declares.
  const isLauncher =
    manager === 'yarn' &&
    versions.get('yarn')?.startsWith('1.') &&
    !asked?.startsWith('1') &&
    files.has(posix.join(folder, '.yarnrc.yml'));
  if (
    asked &&
    (isLauncher || !(versions.has(manager) && (manager !== 'npm' || capsule.tools.npm || entry?.version)))
  )
    versions.set(manager, asked);
  return {
    installer: { folder, manager, version: newestMeant(versionOf(manager)) },
    folders,
    versionOf,
    notes,
  };
}

/** The version of its manager that a project declares, or that wrote its lockfile. */
export async function askedVersion(
  files: ProjectFiles,
  folder: string,
  manager: Manager,
): Promise<string | null> {
  const declared = declaredManager(await readManifest(files, folder));
  if (declared?.name === manager && semver.valid(declared.version)) return declared.version;
  return (await readLockfile(files, folder, manager))?.parsed?.writtenBy ?? null;
}

/** Bun can do without Node; every other tool needs it, and native addons need npm's node-gyp. */
export function toolchainsFor(tools: Set<string>, setup: Setup, capsule: Capsule): InstallPlan['toolchains'] {
  const needsNode = capsule.runtimes.node !== undefined || !tools.has('bun') || tools.size > 1;
  const names = new Set([...(needsNode ? ['node', 'npm'] : []), ...[...tools].sort()]);
  return [...names].map((name) => ({ name, version: setup.versionOf(name) }));
}

function suitableNpm(
  named: string | undefined,
  nodeVersion: string | undefined,
): { npm: string; notes: string[] } {
  const node =
    nodeVersion === undefined || nodeVersion === '*' || nodeVersion.startsWith('>')
      ? '22.0.0'
      : newestMeant(nodeVersion);
  const shipped =
    NPM_RELEASES.find(({ shippedWith }) => shippedWith && semver.gte(node, shippedWith))?.npm ?? '6';
  const release = NPM_RELEASES.find(({ npm }) => named?.startsWith(`${npm}.`));
  if (!release || semver.gte(node, release.runsOn)) return { npm: named ?? shipped, notes: [] };
  return {
    npm: shipped,
    notes: [`npm ${named} does not run on Node ${nodeVersion}, so npm ${shipped} is used.`],
  };
}

function newestMeant(version: string | null): string {
  return semver.valid(version) ?? `${semver.coerce(version)?.major ?? 0}.999.0`;
}
