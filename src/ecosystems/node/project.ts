import { posix } from 'node:path';
import semver from 'semver';
import { parseIni } from '../../support/network/settings-files.js';
import { own, recordOf, textOf } from '../../support/shapes.js';
import type { ProjectFiles } from '../ecosystem.js';
import { lockfileOf, type Manager, readManifest, readYaml, workspaceMatcher } from './locate.js';
import { parseLockfile } from './lockfiles/index.js';
import type { Lockfile } from './lockfiles/lockfile.js';
import type { ManagerKind } from './manager-kind.js';
import { type Manifest, projectSpecs, type Specs } from './manifest.js';
import { readOverrides } from './overrides.js';
import { admits, overridden, type Requests, registryRequest } from './requests.js';

/** Where and with what the reporter installs. */
export interface Installer {
  folder: string;
  manager: Manager;
  /** Exact, or the newest that a range can mean. */
  version: string;
}

export interface Workspace {
  /** From the install folder. */
  folder: string;
  manifest: Manifest;
}

/** One tree, as one package manager sees it. */
export interface Project extends Installer {
  files: ProjectFiles;
  managerKind: ManagerKind;
  root: Manifest;
  /** The root comes first. */
  workspaces: Workspace[];
  /** `pnpm-workspace.yaml` or `.yarnrc.yml`, with every scalar as text. */
  settings: Manifest;
  npmrc: Specs;
  lockfile: { path: string; text: string; parsed: Lockfile | null } | null;
  requests: Requests;
}

export async function loadProject(files: ProjectFiles, installer: Installer): Promise<Project> {
  const { folder, manager, version } = installer;
  const managerKind = manager === 'yarn' && semver.major(version) > 1 ? 'berry' : manager;
  const settingsFile = managerKind === 'berry' ? '.yarnrc.yml' : 'pnpm-workspace.yaml';
  const [root, settings, npmrc, lockfile] = await Promise.all([
    readManifest(files, folder),
    readYaml(files, posix.join(folder, settingsFile)),
    files.read(posix.join(folder, '.npmrc')).then((text) => parseIni(text ?? '')[''] ?? {}),
    readLockfile(files, folder, manager, version),
  ]);
  const workspaces = await findWorkspaces(files, folder, root, managerKind);
  const lookUp = catalogOf(managerKind === 'bun' ? { ...root, ...recordOf(root.workspaces) } : settings);
  const specsOf = ({ manifest }: Workspace): Specs =>
    Object.fromEntries(
      Object.entries(projectSpecs(manifest)).map(([name, spec]) => [name, lookUp(name, spec)]),
    );
  const requests = {
    workspaces: Object.fromEntries(workspaces.map((workspace) => [workspace.folder, specsOf(workspace)])),
    overrides: readOverrides(managerKind, version, root, settings).map((each) => ({
      ...each,
      spec: lookUp(each.name, each.spec),
    })),
  };
  return {
    folder,
    manager,
    version,
    files,
    managerKind,
    root,
    workspaces,
    settings,
    npmrc,
    lockfile,
    requests,
  };
}

export async function readLockfile(
  files: ProjectFiles,
  folder: string,
  manager: Manager,
  version?: string,
): Promise<Project['lockfile']> {
  const path = lockfileOf(files, folder, manager, version);
  const text = path ? await files.read(path) : null;
  return path && text !== null ? { path, text, parsed: await parseLockfile(text, manager) } : null;
}

/** Whether the package manager has to choose versions of its own: there is no lockfile, or it is stale. */
export function needsResolving({ lockfile, requests, workspaces }: Project): boolean {
  const lock = lockfile?.parsed;
  if (lockfile?.path.endsWith('.lockb')) return false;
  const local = new Set(workspaces.map(({ manifest }) => textOf(manifest.name)));
  const uncovered = workspaces.some(({ folder, manifest }) => {
    const chain =
      folder === '.'
        ? []
        : [{ name: textOf(manifest.name) ?? folder, version: textOf(manifest.version) ?? '' }];
    return Object.entries(own(requests.workspaces, folder) ?? {}).some(([name, declared]) => {
      const spec = overridden(requests.overrides, chain, name, declared);
      if (!lock) return !local.has(name);
      const isCovered = lock.covers(folder, name, spec) || lock.covers(folder, name, declared);
      return !isCovered && !local.has(name) && registryRequest(name, spec) !== null;
    });
  });
  const unapplied = requests.overrides.some(({ name, spec, when, under }) => {
    const locked = lock?.versions.get(name);
    if (!locked || !semver.validRange(spec)) return false;
    const reached = when ? locked.filter((version) => admits(when, version)) : locked;
    const kept = reached.filter((version) => admits(spec, version));
    return under.length === 1 && !when
      ? kept.length < reached.length
      : reached.length > 0 && !locked.some((version) => admits(spec, version));
  });
  return uncovered || unapplied;
}

async function findWorkspaces(
  files: ProjectFiles,
  home: string,
  root: Manifest,
  managerKind: ManagerKind,
): Promise<Workspace[]> {
  const workspaces = [{ folder: '.', manifest: root }];
  for (const { folder, manifest } of workspaces) {
    // Only Berry lets a workspace have workspaces.
    if (folder !== '.' && (managerKind !== 'berry' || !manifest.workspaces)) continue;
    const base = posix.join(home, folder);
    const isMember = await workspaceMatcher(files, base, manifest);
    if (!isMember) continue;
    const prefix = base === '.' ? '' : `${base}/`;
    const known = new Set(workspaces.map((workspace) => workspace.folder));
    const members = files.paths
      .filter((path) => path.endsWith('/package.json') && path.startsWith(prefix))
      .map((path) => posix.dirname(path.slice(prefix.length)))
      .filter((member) => member !== '.' && isMember(member))
      .map((member) => posix.join(folder, member))
      .filter((member) => !known.has(member))
      .sort();
    const read = async (member: string): Promise<Workspace> => ({
      folder: member,
      manifest: await readManifest(files, posix.join(home, member)),
    });
    workspaces.push(...(await Promise.all(members.map(read))));
  }
  return workspaces;
}

function catalogOf({ catalog, catalogs }: Manifest): (name: string, spec: string) => string {
  return (name, spec) => {
    if (!spec.startsWith('catalog:')) return spec;
    const id = spec.slice('catalog:'.length).trim() || 'default';
    const entries = own(recordOf(catalogs), id) ?? (id === 'default' ? catalog : undefined);
    return textOf(own(recordOf(entries), name)) ?? spec;
  };
}
