import { posix } from 'node:path';
import semver from 'semver';
import type { Capsule } from '../../capsule/schema.js';
import type { ProjectFiles, ToolchainRequest } from '../ecosystem.js';
import { languageOf, toolOf } from './command.js';
import {
  declaredManager,
  installFolder,
  isManager,
  isPackageFolder,
  likelyManager,
  type Manager,
  packageFolders,
  readManifest,
} from './locate.js';
import { type Installer, readLockfile } from './project.js';

const MAX_INSTALLS = 20;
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

interface Setup {
  /** The command's own comes first. Empty when it uses Node but no package. */
  installers: Installer[];
  /** The folders with a manifest above the command. */
  folders: string[];
  /** The capsule's versions of its tools; for a manager that it does not name, the best guess. */
  versions: Map<string, string>;
  notes: string[];
}

/** How the reporter's project was installed. Null when it does not use Node. */
export async function readSetup(capsule: Capsule, files: ProjectFiles): Promise<Setup | null> {
  const { argv, cwd } = capsule.command;
  const folders = packageFolders(files, cwd, argv);
  const language = languageOf(argv);
  const hasPackages = Object.keys(capsule.resolved.node ?? {}).length > 0;
  if (language !== 'javascript' && !hasPackages && (language === 'other' || folders.length === 0))
    return null;

  const entries = capsule.packageManagers.filter(({ ecosystem }) => ecosystem === 'node');
  const recorded = entries.flatMap(({ name, version }) => (version ? [[name, version] as const] : []));
  const versions = new Map([...recorded, ...Object.entries({ ...capsule.tools, ...capsule.runtimes })]);
  const hasNone = language === 'unknown' && entries.length === 0 && isOwnCapture(capsule);
  const places = hasNone ? [] : await installPlaces(capsule, files, folders);
  for (const { folder, manager } of places) {
    const asked = await askedVersion(files, folder, manager);
    // A global Yarn 1 only launches the later Yarn that a project holds or declares.
    const isLauncher =
      manager === 'yarn' &&
      versions.get('yarn')?.startsWith('1.') &&
      files.has(posix.join(folder, '.yarnrc.yml'));
    const version = isLauncher && !asked?.startsWith('1') ? asked : null;
    const chosen = version ?? versions.get(manager) ?? asked ?? USUAL[manager];
    if (chosen) versions.set(manager, chosen);
  }
  const { npm, notes } = suitableNpm(versions.get('npm'), versions.get('node'));
  versions.set('npm', npm);
  const installers = places.map((place) => ({ ...place, version: newestMeant(versions.get(place.manager)) }));
  return { installers, folders, versions, notes };
}

async function installPlaces(
  capsule: Capsule,
  files: ProjectFiles,
  folders: string[],
): Promise<Omit<Installer, 'version'>[]> {
  const { argv } = capsule.command;
  const entries = capsule.packageManagers.flatMap(({ name, directory }) =>
    isManager(name) ? { manager: name, directory } : [],
  );
  const recorded = entries.flatMap(({ manager, directory: folder }) =>
    folder !== undefined && isPackageFolder(files, folder) ? { folder, manager } : [],
  );
  if (recorded.length > 0)
    return [...new Map(recorded.map((place) => [place.folder, place])).values()].slice(0, MAX_INSTALLS);
  const folder = await installFolder(files, folders);
  if (folder === undefined) return [];
  const entry = entries.find(({ manager }) => manager === toolOf(argv[0] ?? '')) ?? entries[0];
  return [
    {
      folder,
      manager: entry?.manager ?? likelyManager(files, folder, await readManifest(files, folder), argv),
    },
  ];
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

/** `named` are the tools that the command's scripts mention; one that the reporter did not have stays absent. */
export function toolchainsFor(
  named: string[],
  { installers, versions }: Setup,
  capsule: Capsule,
): ToolchainRequest[] {
  const tools = new Set([
    ...installers.map(({ manager }) => manager),
    ...named.filter((name) => versions.has(name) || !isOwnCapture(capsule)),
  ]);
  // Bun can do without Node. Every other tool needs it, and native addons need npm's node-gyp.
  const needsNode = versions.has('node') || !tools.has('bun') || tools.size > 1;
  const names = new Set([...(needsNode ? ['node', 'npm'] : []), ...[...tools].sort()]);
  return [...names].map((name) => ({ name, version: versions.get(name) ?? USUAL[name] ?? null }));
}

/** Such a capsule lists every tool and install that the command could use, so what it lacks was not there. */
function isOwnCapture({ origin }: Capsule): boolean {
  return origin === 'shell' || origin === 'mcp';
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

function newestMeant(version: string | undefined): string {
  return semver.valid(version) ?? `${semver.coerce(version)?.major ?? 0}.999.0`;
}
