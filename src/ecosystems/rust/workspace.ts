import { posix } from 'node:path';
import { stringAt, valueAt } from '../../support/shapes.js';
import { type BuildTool, callOf, filesNamed } from '../builds/usage.js';
import type { ProjectFiles } from '../ecosystem.js';
import { ancestorsOf } from '../paths.js';
import { type Crates, cratesOf, parseLockfile } from './lockfile.js';

export const cargoTool: BuildTool = {
  call: callOf(
    String.raw`cargo|\$[({]?CARGO[)}]?|rustc|rustup|maturin|setuptools[-_]rust|napi build`,
    String.raw`(?:[\s"'>=<~]|$)`,
  ),
  manifests: ['Cargo.toml'],
};

/** Parsed manifests by their folder. */
export type Manifests = Map<string, unknown>;

const TARGET_FOLDERS = { bin: 'src/bin', test: 'tests', bench: 'benches', example: 'examples' };

/** The folders where cargo keeps the lockfiles of these packages. */
export async function findWorkspaces(folders: string[], files: ProjectFiles): Promise<string[]> {
  return [...new Set(await Promise.all(folders.map((folder) => workspaceOf(folder, files))))];
}

async function workspaceOf(member: string, files: ProjectFiles): Promise<string> {
  for (const folder of ancestorsOf(member)) {
    const manifest = await readToml(files, posix.join(folder, 'Cargo.toml'));
    const named = folder === member && stringAt(manifest, 'package', 'workspace');
    if (named && !posix.join(member, named).startsWith('..')) return posix.join(member, named, '.');
    const excluded = listAt(manifest, 'workspace', 'exclude').some((path) =>
      `${member}/`.startsWith(posix.join(folder, `${path}/`)),
    );
    if (valueAt(manifest, 'workspace') && !excluded) return folder;
  }
  return member;
}

/** Null where the workspace has no lockfile. */
export async function readLocked(workspace: string | undefined, files: ProjectFiles): Promise<Crates | null> {
  const text = workspace === undefined ? null : await files.read(posix.join(workspace, 'Cargo.lock'));
  return text === null ? null : cratesOf(parseLockfile(text));
}

export async function readManifests(files: ProjectFiles): Promise<Manifests> {
  const paths = filesNamed(files, ['Cargo.toml']);
  const parsed = await Promise.all(paths.map((path) => readToml(files, path)));
  return new Map(paths.map((path, index) => [posix.dirname(path), parsed[index]]));
}

/** The source files without which cargo refuses a manifest. A new test file leaves this list as it is. */
export function targetFiles(manifests: Manifests, files: ProjectFiles): string[] {
  return [...manifests].flatMap(([folder, manifest]) => {
    const declared = Object.entries(TARGET_FOLDERS).flatMap(([kind, home]) =>
      listAt(manifest, kind).flatMap((target) => {
        const name = stringAt(target, 'name');
        return stringAt(target, 'path') ?? [`${home}/${name}.rs`, `${home}/${name}/main.rs`];
      }),
    );
    const own = [stringAt(manifest, 'lib', 'path') ?? 'src/lib.rs', 'src/main.rs', ...declared];
    const inTree = (paths: string[]): string[] =>
      paths.map((path) => posix.join(folder, path)).filter((path) => files.has(path));
    const found = inTree(own);
    const homes = Object.values(TARGET_FOLDERS).map((home) => posix.join(folder, `${home}/`));
    const discovered =
      found.length === 0 && valueAt(manifest, 'package')
        ? files.paths.filter((path) => path.endsWith('.rs') && homes.some((home) => path.startsWith(home)))
        : [];
    return [...found, ...discovered, ...inTree([stringAt(manifest, 'package', 'build') ?? 'build.rs'])];
  });
}

/** What the manifests ask of each git dependency, by its name. */
export function gitDependencies(manifests: Manifests): Map<string, string> {
  const found = new Map<string, string>();
  const visit = (value: unknown, key: string): void => {
    if (!value || typeof value !== 'object') return;
    if (stringAt(value, 'git')) {
      const name = stringAt(value, 'package') ?? key;
      const source = ['git', 'branch', 'tag', 'rev', 'version'].map((field) => stringAt(value, field));
      found.set(name, `${found.get(name) ?? ''}${JSON.stringify(source)}`);
    } else for (const [name, inner] of Object.entries(value)) visit(inner, name);
  };
  for (const manifest of manifests.values()) visit(manifest, '');
  return found;
}

/** A workspace's `[patch]` entries for crates.io, by the name of the crate. */
export function patchesOf(manifest: unknown): Map<string, unknown> {
  const entries = Object.entries(valueAt(manifest, 'patch', 'crates-io') ?? {});
  return new Map(entries.map(([key, entry]) => [stringAt(entry, 'package') ?? key, entry]));
}

export function settingsFiles(workspace: string, files: ProjectFiles): string[] {
  return ancestorsOf(workspace)
    .flatMap((folder) => ['config', 'config.toml'].map((name) => posix.join(folder, '.cargo', name)))
    .filter((path) => files.has(path));
}

export async function isVendored(workspace: string, files: ProjectFiles): Promise<boolean> {
  const settings = await Promise.all(settingsFiles(workspace, files).map((path) => readToml(files, path)));
  return settings.some((one) =>
    stringAt(one, 'source', stringAt(one, 'source', 'crates-io', 'replace-with') ?? '', 'directory'),
  );
}

/** The toolchain file's version, else the range that `rust-version` allows. */
export async function declaredRust(
  workspace: string | undefined,
  files: ProjectFiles,
): Promise<string | null> {
  if (workspace === undefined) return null;
  const file = ancestorsOf(workspace)
    .flatMap((folder) => ['rust-toolchain', 'rust-toolchain.toml'].map((name) => posix.join(folder, name)))
    .find((path) => files.has(path));
  const channel =
    file && (stringAt(await readToml(files, file), 'toolchain', 'channel') ?? (await files.read(file)));
  return (
    /^\d+\.\d+(?:\.\d+)?/.exec(channel?.trim() ?? '')?.[0] ?? (await supportedRust(workspace, files)) ?? null
  );
}

export async function supportedRust(workspace: string, files: ProjectFiles): Promise<string | undefined> {
  const manifest = await readToml(files, posix.join(workspace, 'Cargo.toml'));
  const least =
    stringAt(manifest, 'package', 'rust-version') ??
    stringAt(manifest, 'workspace', 'package', 'rust-version');
  return least && `>=${least}`;
}

/** Undefined for a file that is absent or broken: cargo itself reports those that matter. */
async function readToml(files: ProjectFiles, path: string): Promise<unknown> {
  const text = await files.read(path);
  if (text === null) return undefined;
  const { parseToml } = await import('../../support/toml.js');
  try {
    return parseToml(text, path);
  } catch {
    return undefined;
  }
}

function listAt(data: unknown, ...keys: string[]): unknown[] {
  const value = valueAt(data, ...keys);
  return Array.isArray(value) ? value : [];
}
