import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { x as extract } from 'tar';
import { textOf } from '../../../support/shapes.js';
import { ancestorsOf } from '../../paths.js';
import { manifestIn, modulesHolding, realFolder } from '../installed.js';
import { binsOf, bundles, type Manifest, type Specs, textsOf } from '../manifest.js';
import { once } from '../memoise.js';
import { isPackageName } from '../registry/packument.js';
import type { Registry } from './registry.js';
import { type Copy, type Link, linksOf, type Move, type PackageTree } from './tree.js';

/**
 * Packages in `node_modules` folders, flat or linked from a store. A copy is replaced where it really lies, so
 * that all its dependents still share one instance.
 */
export class ModulesTree implements PackageTree {
  private readonly copies = new Map<string, Copy>();
  /** The real folder of the package at each path that was looked at since the last move, or null for none. */
  private readonly realFolders = new Map<string, string | null>();
  private readonly placed = new Map<string, Link['kind']>();
  /** The paths by which dependents reach placed copies. */
  private readonly entrances = new Map<string, string>();
  /** The folders of copies that lost a dependent, and of all that those need. */
  private readonly displaced = new Set<string>();

  constructor(
    private readonly registry: Registry,
    private readonly builds: string[] | null,
  ) {}

  workspace(folder: string, specs: Specs): Copy {
    const manifest = manifestIn(folder) ?? {};
    const peers = linksOf(textsOf(manifest.peerDependencies), 'peer').filter(
      ({ alias }) => !Object.hasOwn(specs, alias),
    );
    return { ...this.copyAt(resolve(folder)), links: [...linksOf(specs, 'regular'), ...peers] };
  }

  find(from: Copy, { alias }: Link): Copy | null {
    for (let folder = from.key; isPackageName(alias) && folder !== '/'; folder = dirname(folder)) {
      const modules = basename(folder) === 'node_modules' ? folder : join(folder, 'node_modules');
      const path = join(modules, alias);
      const real = once(this.realFolders, path, () =>
        existsSync(join(path, 'package.json')) ? realFolder(path) : null,
      );
      if (!real) continue;
      if (this.placed.has(real)) this.entrances.set(path, modules);
      return this.copyAt(real);
    }
    return null;
  }

  idOf(from: Copy, { alias }: Link): string {
    return `${from.key}\0${alias}`;
  }

  async move({ from, link, source, evict }: Move): Promise<Copy> {
    if (!isPackageName(link.alias)) throw new Error(`${JSON.stringify(link.alias)} is not a package name`);
    const previous = this.find(from, link);
    this.displace(previous);
    const folder = (evict && previous?.key) || join(from.key, 'node_modules', link.alias);
    const tarball = 'tarball' in source ? readFileSync(source.tarball) : await this.registry.tarball(source);
    empty(folder);
    await pipeline(
      Readable.from([tarball]),
      extract({ cwd: folder, strip: 1, preserveOwner: false, filter: isFile }),
    );
    for (const key of this.copies.keys()) if (`${key}/`.startsWith(`${folder}/`)) this.copies.delete(key);
    this.realFolders.clear();
    this.placed.set(folder, link.kind);
    const copy = this.copyAt(folder);
    // A few published manifests spell their version otherwise than the registry does.
    if ('version' in source) Object.assign(copy, source);
    return copy;
  }

  apply(): void {}

  finish(isNeeded: (copy: Copy) => boolean): void {
    for (const folder of this.displaced) {
      if (isNeeded(this.copyAt(folder))) continue;
      rmSync(folder, { recursive: true, force: true });
      this.placed.delete(folder);
    }
    for (const [path, modules] of this.entrances) linkPrograms(path, join(modules, '.bin'));
    for (const [folder, kind] of [...this.placed].reverse()) {
      if (this.builds && !this.builds.includes(this.copyAt(folder).name)) continue;
      try {
        runInstallScripts(folder);
      } catch (error) {
        if (kind !== 'optional') throw error;
        rmSync(folder, { recursive: true });
      }
    }
  }

  private displace(copy: Copy | null): void {
    if (!copy || copy.local || this.displaced.has(copy.key)) return;
    this.displaced.add(copy.key);
    for (const link of copy.links) this.displace(this.find(copy, link));
  }

  private copyAt(folder: string): Copy {
    const known = this.copies.get(folder);
    if (known) return known;
    const manifest = manifestIn(folder) ?? {};
    const copy = {
      key: folder,
      name: textOf(manifest.name) ?? basename(folder),
      version: textOf(manifest.version) ?? '0.0.0',
      local: modulesHolding(folder) === null,
      placed: this.placed.has(folder),
      links: dependenciesOf(manifest),
    };
    this.copies.set(folder, copy);
    return copy;
  }
}

function dependenciesOf(manifest: Manifest): Link[] {
  const links = [
    ...linksOf(textsOf(manifest.peerDependencies), 'peer'),
    ...linksOf(textsOf(manifest.dependencies), 'regular'),
    ...linksOf(textsOf(manifest.optionalDependencies), 'optional'),
  ];
  return [...new Map(links.map((link) => [link.alias, link])).values()].filter(
    ({ alias }) => !bundles(manifest, alias),
  );
}

/** Leaves the packages nested in it, which the next version may need as well. */
function empty(folder: string): void {
  if (lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) rmSync(folder);
  mkdirSync(folder, { recursive: true });
  for (const name of readdirSync(folder))
    if (name !== 'node_modules') rmSync(join(folder, name), { recursive: true });
}

function isFile(_path: string, entry: object): boolean {
  return 'type' in entry && entry.type === 'File';
}

function linkPrograms(folder: string, binFolder: string): void {
  for (const [command, file] of Object.entries(binsOf(manifestIn(folder) ?? {}))) {
    const [link, target] = [join(binFolder, basename(command)), join(folder, join('/', file))];
    if (!existsSync(target)) continue;
    chmodSync(target, 0o755);
    // pnpm's wrappers also set the search path, so one that still points right is kept.
    const isWrapper = lstatSync(link, { throwIfNoEntry: false })?.isFile();
    if (isWrapper && readFileSync(link, 'utf8').includes(`${basename(folder)}${join('/', file)}"`)) continue;
    mkdirSync(binFolder, { recursive: true });
    rmSync(link, { force: true });
    symlinkSync(relative(binFolder, target), link);
  }
}

function runInstallScripts(folder: string): void {
  const manifest = manifestIn(folder) ?? {};
  const { preinstall, install, postinstall } = textsOf(manifest.scripts);
  const isAddon = !preinstall && manifest.gypfile !== false && existsSync(join(folder, 'binding.gyp'));
  const scripts = { preinstall, install: install ?? (isAddon ? 'node-gyp rebuild' : undefined), postinstall };
  const programs = ancestorsOf(relative('/', folder)).map((path) => join('/', path, 'node_modules/.bin'));
  const PATH = [...programs, process.env.PATH].join(':');
  for (const [event, script] of Object.entries(scripts)) {
    if (!script) continue;
    const described = {
      npm_lifecycle_event: event,
      npm_package_name: textOf(manifest.name),
      npm_package_version: textOf(manifest.version),
    };
    execFileSync('sh', ['-c', script], {
      cwd: folder,
      stdio: 'inherit',
      env: { ...process.env, ...described, PATH, INIT_CWD: process.cwd() },
    });
  }
}
