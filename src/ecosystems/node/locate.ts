import { posix } from 'node:path';
import { recordOf, textOf } from '../../support/shapes.js';
import type { ProjectFiles } from '../ecosystem.js';
import { ancestorsOf } from '../paths.js';
import { folderArgument, toolOf } from './command.js';
import { type Manifest, parseManifest, projectSpecs, splitSpec, textListOf } from './manifest.js';
import { memoiseByText } from './memoise.js';

export type Manager = 'npm' | 'pnpm' | 'yarn' | 'bun';
export type Tree = Pick<ProjectFiles, 'has' | 'read'>;

/** In the order that each manager prefers them. */
const LOCKFILES: Record<Manager, string[]> = {
  pnpm: ['pnpm-lock.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['npm-shrinkwrap.json', 'package-lock.json'],
};

const parsedManifest = memoiseByText(parseManifest);
const parsedYaml = memoiseByText(parseYaml);

export function isManager(name: string | undefined): name is Manager {
  return name !== undefined && Object.hasOwn(LOCKFILES, name);
}

/** The package folders from the command's up to the root, nearest first. */
export function packageFolders(tree: Tree, cwd: string, argv: string[]): string[] {
  const sentTo = posix.join(cwd, folderArgument(argv));
  const start = isPackageFolder(tree, sentTo) ? sentTo : cwd;
  return ancestorsOf(start).filter((folder) => isPackageFolder(tree, folder));
}

/** The root of a pnpm workspace needs no `package.json`. */
export function isPackageFolder(tree: Tree, folder: string): boolean {
  return ['package.json', 'pnpm-workspace.yaml'].some((name) => tree.has(posix.join(folder, name)));
}

/** Where the reporter would install: the nearest real package, or the workspace that it belongs to. */
export async function installFolder(tree: Tree, folders: string[]): Promise<string | undefined> {
  let found: string | undefined;
  for (const folder of folders) {
    const manifest = await readManifest(tree, folder);
    const isMember = await workspaceMatcher(tree, folder, manifest);
    if (found !== undefined) {
      if (isMember?.(posix.relative(`/${folder}`, `/${found}`))) return folder;
    } else if (
      isMember ||
      managersWithLockfile(tree, folder).length > 0 ||
      Object.keys(projectSpecs(manifest)).length > 0
    ) {
      found = folder;
    }
  }
  return found ?? folders[0];
}

/** Tells whether a folder, given from this one, is one of its workspaces. Null when it declares none. */
export async function workspaceMatcher(
  tree: Tree,
  folder: string,
  manifest: Manifest,
): Promise<((member: string) => boolean) | null> {
  const { packages } = await readYaml(tree, posix.join(folder, 'pnpm-workspace.yaml'));
  const patterns = textListOf(
    packages ?? recordOf(manifest.workspaces).packages ?? manifest.workspaces,
  ).filter(isCheapGlob);
  const cleaned = (list: string[]): string[] =>
    list.map((pattern) => posix.join(pattern.replace(/^!/, ''), '.').replace(/\/$/, ''));
  const included = cleaned(patterns.filter((pattern) => !pattern.startsWith('!'))).filter(Boolean);
  if (included.length === 0) return null;
  const ignore = ['**/node_modules/**', ...cleaned(patterns.filter((pattern) => pattern.startsWith('!')))];
  const { default: picomatch } = await import('picomatch');
  return picomatch(included, { ignore: ignore.filter(Boolean) });
}

// A glob becomes a regular expression, and each further wildcard multiplies the time that a miss can take.
function isCheapGlob(pattern: string): boolean {
  return pattern.length <= 200 && pattern.split(/\*+|\+\(/).length <= 5;
}

/** The manager that the project asks for, where nothing shows which one the reporter used. */
export function likelyManager(tree: Tree, folder: string, manifest: Manifest, argv: string[]): Manager {
  const locked = managersWithLockfile(tree, folder);
  const used = toolOf(argv[0] ?? '');
  const candidates = [
    declaredManager(manifest)?.name,
    locked.find((name) => name === used),
    locked[0],
    tree.has(posix.join(folder, 'pnpm-workspace.yaml')) ? 'pnpm' : undefined,
    used,
  ];
  return candidates.find(isManager) ?? 'npm';
}

/** The `packageManager` field, without its hash. */
export function declaredManager(manifest: Manifest): { name: string; version: string | null } | null {
  const field = textOf(manifest.packageManager);
  if (!field) return null;
  const { name, range } = splitSpec(field);
  return { name, version: range?.match(/^\d[^+]*/)?.[0] ?? null };
}

/** From 12, npm no longer reads a shrinkwrap. */
export function lockfileOf(
  tree: Tree,
  folder: string,
  manager: Manager,
  version?: string | null,
): string | undefined {
  const isIgnored = (name: string): boolean =>
    name === 'npm-shrinkwrap.json' && Number.parseInt(version ?? '', 10) >= 12;
  return LOCKFILES[manager]
    .filter((name) => !isIgnored(name))
    .map((name) => posix.join(folder, name))
    .find((path) => tree.has(path));
}

/** Empty when it is missing or broken, which the package manager then reports. */
export async function readManifest(tree: Tree, folder: string): Promise<Manifest> {
  return parsedManifest((await tree.read(posix.join(folder, 'package.json'))) ?? '', null) ?? {};
}

export async function readYaml(tree: Tree, path: string): Promise<Record<string, unknown>> {
  const text = tree.has(path) ? await tree.read(path) : null;
  return text === null ? {} : parsedYaml(text, null);
}

async function parseYaml(text: string): Promise<Record<string, unknown>> {
  const { parse } = await import('yaml');
  try {
    return recordOf(parse(text, { schema: 'failsafe', merge: true, logLevel: 'error', prettyErrors: false }));
  } catch {
    return {};
  }
}

function managersWithLockfile(tree: Tree, folder: string): Manager[] {
  return Object.keys(LOCKFILES)
    .filter(isManager)
    .filter((manager) => lockfileOf(tree, folder, manager));
}
