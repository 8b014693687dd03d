import { posix } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import { recordOf, textOf } from '../../support/shapes.js';
import { readManifest } from './locate.js';
import { withRegistryLinks } from './lockfiles/mirrors.js';
import { binsOf, type Manifest, projectSpecs, textsOf } from './manifest.js';
import type { Project } from './project.js';
import type { NpmRegistries } from './registry/packument.js';
import { homeSettings, projectScopes } from './settings.js';

const SETTINGS = [
  '.npmrc',
  '.yarnrc',
  '.yarnrc.yml',
  'bunfig.toml',
  'pnpm-workspace.yaml',
  '.pnpmfile.cjs',
  '.pnpmfile.mjs',
  'pnpmfile.js',
];
const YARN_FOLDERS = ['.yarn/releases', '.yarn/plugins', '.yarn/patches', '.yarn/cache'];
/** It names an interpreter and switches, and so tells nothing of the file. */
const PLAIN_SHEBANG = /^#! ?[\w/]+(?: +[a-zS-]+)*\s*$/;
/** Fields that no install reads, and that fixes often edit. */
const IRRELEVANT = [
  'scripts',
  'description',
  'exports',
  'imports',
  'main',
  'jest',
  'mocha',
  'ava',
  'babel',
  'browserslist',
  'c8',
  'nyc',
  'tap',
  'eslintConfig',
  'prettier',
];

export interface Inputs {
  /** Files of the tree that the install sees as they are. */
  paths: string[];
  /** Files that it sees in another form, by absolute path. */
  files: Record<string, string>;
  /** The files of the tree from which `files` holds text. */
  quoted: string[];
  /** The workspaces' own programs, from the install folder. */
  bins: string[];
  /** Those of them that are empty stand-ins, there only so that the manager links them. */
  standIns: string[];
}

export async function installInputs(project: Project, registries: NpmRegistries): Promise<Inputs> {
  const { files: tree, folder: home, lockfile } = project;
  const named = [
    ...SETTINGS,
    ...YARN_FOLDERS,
    ...namedInSettings(project),
    ...(await namedInYarnrc(project)),
  ];
  const roots = [...named.map((path) => posix.join(home, path)), ...(await localPackages(project))];
  const paths = new Set(filesUnder(tree.paths, roots));
  const files = homeSettings(registries);
  const write = (path: string, text: string): void => {
    files[posix.join(guestPaths.repo, path)] = text;
    paths.delete(path);
  };

  const quoted = manifestsOf(project);
  const bins: string[] = [];
  const standIns: string[] = [];
  for (const { folder, manifest } of project.workspaces) {
    const path = posix.join(home, folder, 'package.json');
    const isCopied = paths.has(path);
    // Workspaces are linked to each other by version.
    const unread = project.workspaces.length === 1 ? [...IRRELEVANT, 'version'] : IRRELEVANT;
    // A broken manifest goes in as it is, for the manager to complain about.
    if (Object.keys(manifest).length === 0) paths.add(path);
    else write(path, `${JSON.stringify(without(manifest, isCopied ? ['scripts'] : unread), null, 2)}\n`);
    for (const bin of folder === '.' ? [] : Object.values(binsOf(manifest))) {
      const program = posix.join(folder, posix.join('/', bin));
      const source = posix.join(home, program);
      bins.push(program);
      if (paths.has(source)) continue;
      standIns.push(program);
      const shebang = (await tree.read(source))?.match(/^#![^\r\n]*/)?.[0] ?? '#!/usr/bin/env node';
      if (!PLAIN_SHEBANG.test(shebang)) quoted.push(source);
      write(source, `${shebang}\n`);
    }
  }
  if (lockfile) {
    const ownScopes = Object.keys(projectScopes(project));
    const text = lockfile.parsed
      ? withRegistryLinks(lockfile.text, { registries, ownScopes })
      : lockfile.text;
    if (text === lockfile.text) paths.add(lockfile.path);
    else write(lockfile.path, text);
  }
  return { paths: [...paths].sort(), files, quoted, bins, standIns };
}

/** The paths of the workspaces' manifests, and of the lockfile. */
export function manifestsOf({ folder: home, workspaces, lockfile }: Project): string[] {
  const manifests = workspaces.map(({ folder }) => posix.join(home, folder, 'package.json'));
  return lockfile ? [...manifests, lockfile.path] : manifests;
}

export function patchedDependencies({ root, settings }: Project): Record<string, string> {
  return textsOf(
    settings.patchedDependencies ?? recordOf(root.pnpm).patchedDependencies ?? root.patchedDependencies,
  );
}

function namedInSettings(project: Project): string[] {
  const { settings, npmrc } = project;
  const plugins = Array.isArray(settings.plugins) ? settings.plugins : [];
  const paths = [
    settings.yarnPath,
    settings.cacheFolder,
    settings.pnpmfile,
    npmrc.pnpmfile,
    npmrc.cafile,
    ...plugins.map((plugin) => recordOf(plugin).path ?? plugin),
  ];
  return [...paths.flatMap((path) => textOf(path) ?? []), ...Object.values(patchedDependencies(project))];
}

async function namedInYarnrc({ files, folder }: Project): Promise<string[]> {
  const text = (await files.read(posix.join(folder, '.yarnrc'))) ?? '';
  return [...text.matchAll(/^"?yarn-(?:path|offline-mirror)"? +"?([^"\r\n]+)/gm)].map(
    ([, path = '']) => path,
  );
}

/** The folders, tarballs and patches that specs name by path, and those that such folders name in turn. */
async function localPackages(project: Project): Promise<string[]> {
  const { files, folder: home, workspaces, requests, managerKind } = project;
  const members = new Map(
    workspaces.map(({ folder, manifest }) => [textOf(manifest.name), posix.join(home, folder)]),
  );
  const memberFolders = new Set(members.values());
  const found = new Set<string>();
  const addSpecs = (folder: string, specs: string[]): void => {
    for (const spec of specs) {
      const patches = spec.startsWith('patch:') ? (spec.split('#')[1]?.split('::')[0]?.split('&') ?? []) : [];
      for (const patch of patches)
        found.add(patch.startsWith('~/') ? posix.join(home, patch.slice(2)) : posix.join(folder, patch));
      const [, protocol, path] = /^(?:(file|link|portal):|(?=\.\.?\/))(.*)/.exec(spec) ?? [];
      if (path === undefined) continue;
      const target = posix.join(folder, path, '.').replace(/\/$/, '');
      // A link shows the whole tree later on; a copy has to be made from the real files.
      const isLink = protocol === 'link' || protocol === 'portal' || managerKind === 'npm';
      if (!(isLink && memberFolders.has(target))) found.add(target);
    }
  };
  addSpecs(
    home,
    requests.overrides.map(({ spec }) => spec),
  );
  for (const { folder, manifest } of workspaces) {
    const specs = projectSpecs(manifest);
    addSpecs(posix.join(home, folder), Object.values(specs));
    for (const name of Object.keys(specs)) {
      const member = members.get(name);
      if (member && isInjected(project, manifest, name)) found.add(member);
    }
  }
  for (const folder of found) {
    if (files.has(posix.join(folder, 'package.json')))
      addSpecs(folder, Object.values(projectSpecs(await readManifest(files, folder))));
  }
  return [...found];
}

/** pnpm copies an injected workspace instead of linking it. */
function isInjected({ managerKind, settings, npmrc }: Project, manifest: Manifest, name: string): boolean {
  const all = settings.injectWorkspacePackages ?? npmrc['inject-workspace-packages'];
  return (
    managerKind === 'pnpm' &&
    (all === 'true' || recordOf(recordOf(manifest.dependenciesMeta)[name]).injected === true)
  );
}

function filesUnder(paths: readonly string[], roots: string[]): readonly string[] {
  if (roots.includes('.')) return paths;
  const prefixes = roots.map((root) => `${root.replace(/\/$/, '')}/`);
  const tops = new Set(prefixes.map(topOf));
  return paths.filter(
    (path) => tops.has(topOf(path)) && prefixes.some((prefix) => `${path}/`.startsWith(prefix)),
  );
}

function topOf(path: string): string {
  const slash = path.indexOf('/');
  return slash < 0 ? path : path.slice(0, slash);
}

function without(manifest: Manifest, fields: string[]): Manifest {
  return Object.fromEntries(Object.entries(manifest).filter(([field]) => !fields.includes(field)));
}
