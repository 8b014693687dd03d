import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { PackageManager } from '../../capsule/schema.js';
import { sha256 } from '../../support/hash.js';
import { textOf } from '../../support/shapes.js';
import { filesNamed } from '../builds/usage.js';
import type { HostProject, Probe } from '../ecosystem.js';
import { commandOf, filesOf } from '../host.js';
import { languageOf, toolOf, toolsAmong, wordsReached } from './command.js';
import { plugAndPlayFile, readInstalled } from './installed.js';
import {
  installFolder,
  likelyManager,
  lockfileOf,
  type Manager,
  packageFolders,
  readManifest,
  type Tree,
  workspaceMatcher,
} from './locate.js';
import { type Manifest, projectSpecs } from './manifest.js';

// pnpm would download the version that the project declares.
const OFFLINE = {
  npm_config_offline: 'true',
  pnpm_config_offline: 'true',
};
const INSTALL_MARKS: [string, Manager][] = [
  ['.modules.yaml', 'pnpm'],
  ['.yarn-state.yml', 'yarn'],
  ['.yarn-integrity', 'yarn'],
  ['.bun', 'bun'],
  ['.package-lock.json', 'npm'],
];

/** A folder where the reporter installs. */
interface Install {
  folder: string;
  manifest: Manifest;
  manager: Manager;
  members: string[];
}

export async function probe(host: HostProject): Promise<Probe | null> {
  const { root, argv } = host;
  const tree = filesOf(host);
  const folders = packageFolders(tree, commandOf(host).cwd, argv);
  const folder = await installFolder(tree, folders);
  const language = languageOf(argv);
  const isInstalled = folder !== undefined && hasPackages(join(root, folder));
  if (folder === undefined || (language !== 'javascript' && !isInstalled)) {
    if (language === 'other' || (language === 'unknown' && folder === undefined)) return null;
    const versions = await probeVersions(
      host,
      ['node', ...(language === 'unknown' ? ['npm'] : toolsAmong(wordsReached(argv, [])))],
      host.cwd,
    );
    return { ...versions, packageManagers: [], resolved: {}, warnings: [] };
  }

  const main = await readInstall(host, tree, folder);
  const manifests = await Promise.all(
    [...new Set([...folders, ...main.members])].map((path) => readManifest(tree, path)),
  );
  const words = wordsReached(argv, manifests);
  const installs = [
    main,
    ...(await otherInstalls(host, tree, main, [
      ...folders,
      ...words.map((word) => posix.join(folders[0] ?? '.', word, '.')),
    ])),
  ];
  const probing = probeVersions(
    host,
    ['node', ...installs.map(({ manager }) => manager), ...toolsAmong(words)],
    join(root, folder),
  );
  const { versions, linked } = readInstalled(
    root,
    installs.flatMap((install) => [install.folder, ...install.members]).map((path) => join(root, path)),
  );
  const probed = await probing;

  const warnings = linked.map(
    (name) => `${name} is linked to a folder outside the repository, which a replay cannot see.`,
  );
  if (!isInstalled && manifests.some((each) => Object.keys(projectSpecs(each)).length > 0)) {
    warnings.push(
      `Dependencies are not installed. A replay installs them, so run \`${main.manager} install\` and capture again.`,
    );
  }
  const packageManagers = installs.map((install) =>
    describe(root, tree, install, { ...probed.runtimes, ...probed.tools }),
  );
  return { ...probed, packageManagers, resolved: { node: versions }, warnings };
}

async function readInstall(host: HostProject, tree: Tree, folder: string): Promise<Install> {
  const manifest = await readManifest(tree, folder);
  const manager = installedBy(join(host.root, folder)) ?? likelyManager(tree, folder, manifest, host.argv);
  return { folder, manifest, manager, members: await workspaceFolders(host, tree, folder, manifest) };
}

/** Packages with an install of their own that the command can reach: those above it, and those that it names. */
async function otherInstalls(
  host: HostProject,
  tree: Tree,
  main: Install,
  candidates: string[],
): Promise<Install[]> {
  const installs = [main];
  for (const folder of new Set(candidates.map((path) => path.replace(/\/$/, '')))) {
    const isKnown = installs.some((install) => install.folder === folder || install.members.includes(folder));
    if (isKnown || /^\.\.|node_modules/.test(folder) || !tree.has(`${folder}/package.json`)) continue;
    const home = join(host.root, folder);
    if (installedBy(home) || (hasPackages(home) && lockfileOf(tree, folder, 'bun')))
      installs.push(await readInstall(host, tree, folder));
  }
  return installs.slice(1);
}

function hasPackages(home: string): boolean {
  return existsSync(join(home, 'node_modules')) || plugAndPlayFile(home) !== undefined;
}

function installedBy(home: string): Manager | undefined {
  if (plugAndPlayFile(home)) return 'yarn';
  return INSTALL_MARKS.find(([mark]) => existsSync(join(home, 'node_modules', mark)))?.[1];
}

async function workspaceFolders(
  host: HostProject,
  tree: Tree,
  folder: string,
  manifest: Manifest,
): Promise<string[]> {
  const isMember = await workspaceMatcher(tree, folder, manifest);
  if (!isMember) return [];
  const listing = await host.run(['git', 'ls-files', '-z', '-co', '--exclude-standard', '*/package.json'], {
    cwd: join(host.root, folder),
  });
  // A bundled reproduction may have no git.
  const manifests =
    listing?.split('\0').filter(Boolean) ??
    filesNamed(filesOf(host), ['package.json']).map((path) => posix.relative(`/${folder}`, `/${path}`));
  const members = manifests.map(posix.dirname);
  return members.filter((member) => isMember(member)).map((member) => posix.join(folder, member));
}

async function probeVersions(
  host: HostProject,
  names: string[],
  cwd: string,
): Promise<Pick<Probe, 'runtimes' | 'tools'>> {
  const [program = ''] = host.argv;
  const versions = await Promise.all(
    [...new Set(names)].map(async (name) => {
      const isProgram =
        (name === 'node' || name === 'bun') && toolOf(program) === name && !/bunx/.test(program);
      const options = { cwd: isProgram ? host.cwd : cwd, env: OFFLINE };
      const output = await host.run([isProgram ? program : name, '--version'], options);
      return { name, version: output?.match(/^v?(\d+\.\d+\.\d+(?:-[\w.]+)?)\S*\s*$/m)?.[1] };
    }),
  );
  const found: Pick<Probe, 'runtimes' | 'tools'> = { runtimes: {}, tools: {} };
  for (const { name, version } of versions) {
    if (version) found[name === 'node' || name === 'bun' ? 'runtimes' : 'tools'][name] = version;
  }
  return found;
}

function describe(
  root: string,
  tree: Tree,
  { folder, manager, manifest }: Install,
  versions: Record<string, string>,
): PackageManager {
  const lockfile = lockfileOf(tree, folder, manager) ?? null;
  return {
    name: manager,
    ecosystem: 'node',
    version: versions[manager] ?? null,
    declared: textOf(manifest.packageManager) ?? null,
    lockfile,
    lockfileSha256: lockfile && sha256(readFileSync(join(root, lockfile))),
    directory: folder,
  };
}
