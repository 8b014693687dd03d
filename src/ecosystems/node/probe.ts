import { existsSync, readFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join, posix, relative, sep } from 'node:path';
import type { PackageManager } from '../../capsule/schema.js';
import { sha256 } from '../../support/hash.js';
import type { HostProject, Probe } from '../ecosystem.js';
import { languageOf, toolOf, toolsNamed } from './command.js';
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
import { type Manifest, projectSpecs, textOf } from './manifest.js';

// Corepack's shims, and pnpm itself, would download the version that the project declares.
const OFFLINE = {
  COREPACK_ENABLE_NETWORK: '0',
  COREPACK_ENABLE_AUTO_PIN: '0',
  npm_config_offline: 'true',
  pnpm_config_offline: 'true',
  npm_config_update_notifier: 'false',
  NODE_OPTIONS: '',
};
const INSTALL_MARKS: [string, Manager][] = [
  ['.modules.yaml', 'pnpm'],
  ['.yarn-state.yml', 'yarn'],
  ['.yarn-integrity', 'yarn'],
  ['.bun', 'bun'],
  ['.package-lock.json', 'npm'],
];

export async function probe(host: HostProject): Promise<Probe | null> {
  const tree = hostTree(host.root);
  const folders = packageFolders(tree, relative(host.root, host.cwd).replaceAll(sep, '/') || '.', host.argv);
  const folder = await installFolder(tree, folders);
  const language = languageOf(host.argv);
  if (folder === undefined) {
    if (language !== 'javascript') return null;
    const versions = await probeVersions(host, toolsNamed(host.argv, []), host.cwd);
    return { ...versions, packageManagers: [], resolved: {}, warnings: [] };
  }
  const home = join(host.root, folder);
  const isInstalled = existsSync(join(home, 'node_modules')) || plugAndPlayFile(home) !== undefined;
  if (language === 'other' && !isInstalled) return null;

  const manifest = await readManifest(tree, folder);
  const manager = installedBy(home) ?? likelyManager(tree, folder, manifest, host.argv);
  const members = await workspaceFolders(host, tree, folder, manifest);
  const manifests = await Promise.all(
    [...new Set([...folders, ...members])].map((path) => readManifest(tree, path)),
  );
  const tools = toolsNamed([...host.argv, manager, 'node', 'postinstall', 'prepare'], manifests);
  const probing = probeVersions(host, tools, home);
  const { versions, linked } = readInstalled(
    host.root,
    [folder, ...members].map((path) => join(host.root, path)),
  );
  const probed = await probing;

  const warnings = linked.map(
    (name) => `${name} is linked to a folder outside the repository, which a replay cannot see.`,
  );
  if (!isInstalled && manifests.some((each) => Object.keys(projectSpecs(each)).length > 0)) {
    warnings.push(
      `Dependencies are not installed. A replay installs them, so run \`${manager} install\` and capture again.`,
    );
  }
  const version = probed.tools[manager] ?? probed.runtimes[manager] ?? null;
  const packageManager = { ...describe(host.root, tree, folder, manager, manifest), version };
  return { ...probed, packageManagers: [packageManager], resolved: { node: versions }, warnings };
}

function hostTree(root: string): Tree {
  return {
    has: (path) => existsSync(join(root, path)),
    read: (path) => readFile(join(root, path), 'utf8').catch(() => null),
  };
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
  const members = (listing ?? '').split('\0').filter(Boolean).map(posix.dirname);
  return members.filter((member) => isMember(member)).map((member) => posix.join(folder, member));
}

async function probeVersions(
  host: HostProject,
  names: Set<string>,
  cwd: string,
): Promise<Pick<Probe, 'runtimes' | 'tools'>> {
  const [program = ''] = host.argv;
  const wanted = [...names].some((name) => name !== 'bun') ? [...new Set(['node', ...names])] : [...names];
  const versions = await Promise.all(
    wanted.map(async (name) => {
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
  folder: string,
  name: Manager,
  manifest: Manifest,
): Omit<PackageManager, 'version'> {
  const lockfile = lockfileOf(tree, folder, name) ?? null;
  return {
    name,
    ecosystem: 'node',
    declared: textOf(manifest.packageManager) ?? null,
    lockfile,
    lockfileSha256: lockfile && sha256(readFileSync(join(root, lockfile))),
    directory: folder,
  };
}
