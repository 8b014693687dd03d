import { posix } from 'node:path';
import parseVersion from 'semver/functions/parse.js';
import { type BuildTool, callOf } from '../builds/usage.js';
import type { ProjectFiles } from '../ecosystem.js';
import { ancestorsOf } from '../paths.js';
import { type GoFile, parseGoFile, type Replacement } from './go-mod.js';

export const goTool: BuildTool = {
  call: new RegExp(
    [
      callOf(
        String.raw`go|\$[({]?GO\w{0,8}[)}]?`,
        String.raw`\s+(?:-C|test|build|run|vet|generate|install|tool|mod|list|fmt)\b`,
      ),
      callOf('gotestsum|gofmt|ginkgo'),
    ]
      .map((pattern) => pattern.source)
      .join('|'),
  ),
  manifests: ['go.mod', 'go.work'],
};

/** One module, or one workspace of modules. */
export interface GoBuild {
  folder: string;
  kind: 'mod' | 'work';
  /** The workspace's file first, as its replacements outrank those of its modules. */
  files: GoFile[];
}

/** What a build says about one module that it depends on. */
export interface Requirement {
  /** The version that it is built with. Absent when a folder or another module stands in for it. */
  version?: string;
  replacement?: Replacement;
  excluded: string[];
}

export async function readBuilds(folders: string[], files: ProjectFiles): Promise<GoBuild[]> {
  const builds = await Promise.all(folders.map((folder) => readBuild(folder, files)));
  return [...new Map(builds.map((build) => [build.folder, build])).values()];
}

export async function readBuild(module: string, files: ProjectFiles): Promise<GoBuild> {
  const read = async (...parts: string[]): Promise<GoFile> =>
    parseGoFile((await files.read(posix.join(...parts))) ?? '');
  const folder = ancestorsOf(module).find((parent) => files.has(posix.join(parent, 'go.work')));
  if (folder !== undefined) {
    const work = await read(folder, 'go.work');
    const members = work.use.map((path) => posix.join(folder, path, 'go.mod'));
    if (folder === module || members.includes(posix.join(module, 'go.mod'))) {
      const inside = members.filter((path) => !path.startsWith('../'));
      return {
        folder,
        kind: 'work',
        files: [work, ...(await Promise.all(inside.map((path) => read(path))))],
      };
    }
  }
  return { folder: module, kind: 'mod', files: [await read(module, 'go.mod')] };
}

export function requirementsOf({ files }: GoBuild): Map<string, Requirement> {
  const highest = new Map<string, string>();
  for (const { path, version } of files.flatMap((file) => file.require)) {
    if (isLater(version, highest.get(path))) highest.set(path, version);
  }
  const replacements = files.flatMap((file) => file.replace.toSorted((a, b) => +!a.version - +!b.version));
  const exclusions = files.flatMap((file) => file.exclude);
  return new Map(
    [...highest].map(([path, required]) => {
      const replacement = replacements.find(
        (one) => one.path === path && (one.version ?? required) === required,
      );
      const replaced = replacement?.target === path ? replacement.targetVersion : undefined;
      const excluded = exclusions.filter((one) => one.path === path).map((one) => one.version);
      return [path, { version: replacement ? replaced : required, replacement, excluded }];
    }),
  );
}

/** The first build's versions. A capsule names one version of a module, and other builds may have another. */
export function versionsOf([build]: GoBuild[]): Record<string, string> {
  const entries = build ? [...requirementsOf(build)] : [];
  return Object.fromEntries(entries.flatMap(([path, { version }]) => (version ? [[path, version]] : [])));
}

/** The toolchain line's version, else the range that the `go` line allows. */
export function declaredGo([build]: GoBuild[]): string | null {
  const { go, toolchain } = build?.files[0] ?? {};
  return (
    /^go(\d+\.\d+\.\d+)/.exec(toolchain ?? '')?.[1] ??
    (go ? `>=${releaseOf(/^[\d.]+/.exec(go)?.[0]) ?? 1}` : null)
  );
}

/** Up to 1.20, a first release has no patch number. */
export function releaseOf(version: string | undefined): string | undefined {
  return version?.replace(/^go/, '').replace(/^\d+\.\d+$/, '$&.0');
}

export function isLater(version: string, other: string | undefined): boolean {
  return !other || (!!parseVersion(other) && parseVersion(version)?.compare(other) === 1);
}
