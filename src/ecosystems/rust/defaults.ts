import semver from 'semver';
import type { Capsule } from '../../capsule/schema.js';
import type { Registries } from '../../support/network/registries.js';
import { readRegistry } from '../builds/registry.js';
import { findUsage, isUsed } from '../builds/usage.js';
import type { ProjectDefaults, ProjectFiles } from '../ecosystem.js';
import { CRATE_NAME, indexPath } from './lockfile.js';
import { cargoTool, declaredRust, findWorkspaces, readLocked, supportedRust } from './workspace.js';

export async function defaults(capsule: Capsule, files: ProjectFiles): Promise<ProjectDefaults | null> {
  const usage = await findUsage(capsule.command, files, cargoTool);
  if (!isUsed(usage, capsule, 'rustc')) return null;
  const [workspace] = await findWorkspaces(usage.folders, files);
  const [rustc, locked] = await Promise.all([declaredRust(workspace, files), readLocked(workspace, files)]);
  const supported = await supportedRust(workspace ?? '.', files);
  return { runtimes: rustc ? { rustc } : {}, tools: {}, supported, resolved: locked ? { rust: locked } : {} };
}

export async function publishedVersions(name: string, registries: Registries): Promise<string[]> {
  if (!CRATE_NAME.test(name)) return [];
  const lines = await readRegistry(registries.cargo + indexPath(name), registries);
  const versions = lines.map((line): string => JSON.parse(line).vers);
  return semver.sort(versions.filter((version) => semver.valid(version) && !semver.prerelease(version)));
}
