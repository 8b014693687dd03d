import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type YarnEntry, yarnEntries } from '../lockfiles/yarn.js';
import type { Specs } from '../manifest.js';
import { type Copy, type Link, linksOf, type Move, type PackageTree } from './tree.js';

// Does for many packages in one install what `yarn set resolution` does for one.
const PLUGIN = `module.exports = { name: 'twin-pins', factory: (require) => ({ hooks: { validateProject(project) {
  const { structUtils } = require('@yarnpkg/core');
  for (const pair of MOVES) {
    const [from, to] = pair.map((text) => structUtils.parseDescriptor(text, true));
    for (const known of project.storedDescriptors.values()) {
      if (known.identHash === from.identHash && known.range.startsWith('patch:')) project.storedResolutions.delete(known.descriptorHash);
    }
    const { anchoredLocator } = project.topLevelWorkspace;
    const bound = to.range.startsWith('file:') ? structUtils.bindDescriptor(to, { locator: structUtils.stringifyLocator(anchoredLocator) }) : to;
    project.storedDescriptors.set(from.descriptorHash, from).set(bound.descriptorHash, bound);
    project.resolutionAliases.set(from.descriptorHash, bound.descriptorHash);
  }
} } }) };`;

/** Yarn 2 and later. Its lockfile is the tree, whatever the linker, and Yarn itself makes each change. */
export class BerryTree implements PackageTree {
  private entries = new Map<string, YarnEntry>();
  private readonly moves = new Map<string, string>();
  private applied = new Set<string>();

  constructor(private readonly workFolder: string) {
    this.read();
  }

  workspace(folder: string, specs: Specs): Copy {
    const { name = folder, version = '0.0.0' } = JSON.parse(
      readFileSync(join(folder, 'package.json'), 'utf8'),
    );
    return { key: folder, name, version, local: true, placed: false, links: linksOf(specs, 'regular') };
  }

  find(from: Copy, link: Link, spec: string): Copy | null {
    const descriptor = this.idOf(from, link, spec);
    const entry = this.entries.get(descriptor);
    if (!entry || entry.resolution.includes('@workspace:')) return null;
    const { name, version, resolution } = entry;
    const links = linksOf(entry.dependencies, 'regular').map(
      (each): Link =>
        this.entries.get(this.idOf(from, each, each.spec))?.conditions ? { ...each, kind: 'optional' } : each,
    );
    return {
      key: resolution,
      name,
      version,
      local: /@(?:link|portal):/.test(resolution),
      placed: this.applied.has(descriptor),
      links,
    };
  }

  idOf(_from: Copy, { alias }: Link, spec: string): string {
    return this.entries.has(`${alias}@${spec}`)
      ? `${alias}@${spec}`
      : `${alias}@npm:${spec.replace(/^npm:/, '')}`;
  }

  async move({ from, link, spec, source }: Move): Promise<null> {
    const target = 'tarball' in source ? `file:${source.tarball}` : `npm:${source.version}`;
    this.moves.set(this.idOf(from, link, spec), `${source.name}@${target}`);
    return null;
  }

  apply(): void {
    const plugin = join(this.workFolder, 'pins-plugin.cjs');
    const moves = [...this.moves].filter(([from, to]) => from !== to);
    writeFileSync(
      plugin,
      PLUGIN.replace('MOVES', () => JSON.stringify(moves)),
    );
    execFileSync('yarn', ['install'], { stdio: 'inherit', env: { ...process.env, YARN_PLUGINS: plugin } });
    const previous = this.entries;
    this.read();
    const isStuck = [...this.moves.keys()].every(
      (key) => this.entries.get(key)?.resolution === previous.get(key)?.resolution,
    );
    if (isStuck) throw new Error("Yarn did not take the capsule's versions");
    this.applied = new Set(this.moves.keys());
  }

  finish(): void {}

  private read(): void {
    const entries = yarnEntries(
      existsSync('yarn.lock') ? readFileSync('yarn.lock', 'utf8').replaceAll('\r\n', '\n') : '',
    );
    this.entries = new Map(
      entries.flatMap((entry) => entry.descriptors.map((key) => [key.split('::')[0] ?? key, entry])),
    );
  }
}
