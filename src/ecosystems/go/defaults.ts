import semver from 'semver';
import type { Capsule } from '../../capsule/schema.js';
import type { Registries } from '../../support/network/registries.js';
import { readRegistry } from '../builds/registry.js';
import { findUsage, isUsed } from '../builds/usage.js';
import type { ProjectDefaults, ProjectFiles } from '../ecosystem.js';
import { declaredGo, goTool, readBuilds, versionsOf } from './build.js';
import { MODULE_PATH } from './pins.js';

export async function defaults(capsule: Capsule, files: ProjectFiles): Promise<ProjectDefaults | null> {
  const usage = await findUsage(capsule.command, files, goTool);
  if (!isUsed(usage, capsule, 'go')) return null;
  const builds = await readBuilds(usage.folders, files);
  const go = declaredGo(builds);
  const least = /^[\d.]+/.exec(builds[0]?.files[0]?.go ?? '')?.[0];
  return {
    runtimes: go ? { go } : {},
    tools: {},
    supported: least && `>=${least}`,
    resolved: { go: versionsOf(builds) },
  };
}

export async function publishedVersions(name: string, registries: Registries): Promise<string[]> {
  if (!MODULE_PATH.test(name) || name.includes('..')) return [];
  const escaped = name.replace(/[A-Z]/g, (letter) => `!${letter.toLowerCase()}`);
  const lines = await readRegistry(`${registries.go}${escaped}/@v/list`, registries);
  return semver.sort(lines.filter((version) => semver.valid(version) && !semver.prerelease(version)));
}
