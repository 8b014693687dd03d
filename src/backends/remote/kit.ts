import { readFileSync, realpathSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { configuredRegistries } from '../../ecosystems/registries.js';
import { cachedFolder } from '../../support/cached-folder.js';
import type { CondaPackages, CondaPrefix } from '../../support/conda/prefix.js';
import { TwinError } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { keyOf, sha256 } from '../../support/hash.js';
import { builtFile } from '../../support/package.js';
import { shellWord } from '../../support/shell.js';
import type { SuppliedLayer } from '../backend.js';
import { runtimeFolder } from '../guest/protocol.js';
import { installedPtyAddon, ptyPackage, runtimeFiles } from '../guest/runtime.js';
import { switchUserScript } from './second-user.js';
import type { Survey } from './survey.js';

const nodeVersion = '22.23.3';
const unusedByGit = ['conda-meta', 'include', 'lib/perl5', 'sbin', 'share/locale', 'share/terminfo'];

/** What twin adds to a base system, built for that system's CPU whatever the host's is. */
export interface Kit {
  /** Single files, without which the agent does not start. */
  files: SuppliedLayer[];
  folders: SuppliedLayer[];
}

/** Downloads what the system lacks, once. */
export async function kitFor(survey: Survey, { isContainer = false } = {}): Promise<Kit> {
  const [runtime, node, libraries, zones, git] = await Promise.all([
    ownFiles(survey, isContainer),
    survey.node ? [] : ownNode(survey),
    survey.hasCxxLibrary ? [] : cxxLibraries(survey),
    survey.hasZones ? [] : zoneData(survey),
    survey.hasGit ? [] : gitProgram(survey),
  ]);
  return { files: [...runtime, ...node, ...libraries], folders: [...zones, ...git] };
}

async function ownFiles(survey: Survey, isContainer: boolean): Promise<SuppliedLayer[]> {
  const contents = new Map<string, string | Buffer>();
  for (const file of runtimeFiles(await ptyAddon(survey))) {
    contents.set(file.name, 'hostPath' in file ? readFileSync(file.hostPath) : await file.content());
  }
  for (const name of ['boot.cjs', 'changes.cjs'])
    contents.set(name, readFileSync(builtFile(`guest/${name}`)));
  const launcher = (program: string): string => `#!/bin/sh\nexec ${shellWord(program)} "$@"\n`;
  if (survey.node) contents.set('node', launcher(survey.node));
  if (!survey.hasGit) contents.set('bin/git', launcher(`${guestPaths.supplies}/git/bin/git`));
  if (isContainer) contents.set('bin/twin-unprivileged', switchUserScript);
  const key = keyOf([...contents].map(([name, content]) => [name, sha256(content)]));
  const { path } = await cachedFolder(`runtime-${key}`, async (folder) => {
    for (const [name, content] of contents) {
      await mkdir(dirname(join(folder, name)), { recursive: true });
      await writeFile(join(folder, name), content, { mode: 0o755 });
    }
  });
  return [...contents.keys()].map((name) => supplied(key, join(path, name), `${runtimeFolder}/${name}`));
}

async function ptyAddon({ arch }: Survey): Promise<string> {
  if (process.platform === 'linux' && process.arch === arch) return installedPtyAddon(arch);
  const wrapper = dirname(createRequire(import.meta.url).resolve('@lydell/node-pty'));
  const { version } = JSON.parse(readFileSync(join(wrapper, 'package.json'), 'utf8'));
  const { path } = await cachedFolder(`pty-${version}-${arch}`, async (folder) => {
    const { unpackNpmPackage } = await import('../../ecosystems/node/registry/download.js');
    const context = { registries: await configuredRegistries() };
    await unpackNpmPackage({ name: ptyPackage(arch), version }, folder, context);
  });
  return join(path, 'pty.node');
}

async function ownNode({ arch }: Survey): Promise<SuppliedLayer[]> {
  const { nodeBuild } = await import('../../ecosystems/node/toolchains/node-build.js');
  const { path } = await nodeBuild(nodeVersion, { arch, registries: await configuredRegistries() });
  return [supplied(basename(path), join(path, 'bin/node'), guestPaths.node)];
}

async function cxxLibraries(survey: Survey): Promise<SuppliedLayer[]> {
  const specs = ['libstdcxx', 'libgcc'];
  const { key, hostPath } = await fromCondaForge({ name: 'libstdc++', specs, dependencies: false }, survey);
  return ['libstdc++.so.6', 'libgcc_s.so.1'].map((name) =>
    supplied(key, realpathSync(join(hostPath, 'lib', name)), `${survey.libraries}/${name}`),
  );
}

async function zoneData(survey: Survey): Promise<SuppliedLayer[]> {
  const { key, hostPath } = await fromCondaForge({ name: 'tzdata', specs: ['tzdata'] }, survey);
  return [supplied(key, join(hostPath, 'share/zoneinfo'), '/usr/share/zoneinfo')];
}

async function gitProgram(survey: Survey): Promise<SuppliedLayer[]> {
  const git = await fromCondaForge({ name: 'git', specs: ['git'], without: unusedByGit }, survey);
  return [supplied(git.key, git.hostPath, git.guestPath)];
}

async function fromCondaForge(packages: CondaPackages, system: Survey): Promise<CondaPrefix> {
  const { condaPrefix } = await import('../../support/conda/prefix.js');
  return condaPrefix(packages, { system }).catch((cause) => {
    if (!(cause instanceof TwinError)) throw cause;
    throw new TwinError(cause.code, `the base image has no ${packages.name}: ${cause.message}`, {
      hint: `${cause.hint ?? ''} Or use an image with git, tzdata and libstdc++.`.trim(),
      cause,
    });
  });
}

function supplied(key: string, hostPath: string, guestPath: string): SuppliedLayer {
  return { kind: 'supplied', key, hostPath, guestPath };
}
