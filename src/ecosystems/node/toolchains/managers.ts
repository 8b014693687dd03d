import { chmod, mkdir, readFile, writeFile } from 'node:fs/promises';
import { basename, join, posix } from 'node:path';
import semver from 'semver';
import { cachedFolder } from '../../../support/cached-folder.js';
import { guestPaths } from '../../../support/guest-paths.js';
import { keyOf } from '../../../support/hash.js';
import { shellWord } from '../../../support/shell.js';
import { chooseVersion } from '../../../toolchains/semver-choice.js';
import type { ToolchainContext, ToolchainProvider } from '../../../toolchains/toolchain.js';
import { npmVersions, unpackNpmPackage } from '../registry/download.js';

/** npm, pnpm, Yarn and Bun, from the npm registry. */
export const nodeManagersProvider: ToolchainProvider = {
  names: ['npm', 'pnpm', 'yarn', 'bun'],
  async provide(name, wanted, context) {
    const { arch } = context.system;
    const { version, notes } = await chooseVersion({
      name,
      wanted,
      scope: [arch, context.registries.npm],
      versions: () => managerVersions(name, context),
    });
    const { path, cached } = await cachedFolder(
      `${name}-${version}-${arch}-${keyOf(context.registries.npm).slice(0, 8)}`,
      (folder) => build(name, version, folder, context),
    );
    const guestPath = `${guestPaths.supplies}/${name}`;
    return {
      version,
      layers: [{ kind: 'supplied', key: basename(path), hostPath: path, guestPath }],
      path: [`${guestPath}/bin`],
      env: {},
      // In a project, Yarn and pnpm hand over to the version that it declares.
      versionCommand: `cd / && ${name} --version`,
      cached,
      notes,
    };
  },
  sources: async () => ['your npm registry'],
  versions: managerVersions,
};

async function managerVersions(name: string, context: ToolchainContext): Promise<string[]> {
  const lists = await Promise.all(
    [...new Set(['1.0.0', '2.0.0'].map((version) => packageOf(name, version, context)))].map(async (source) =>
      (await npmVersions(source, context)).filter((version) => packageOf(name, version, context) === source),
    ),
  );
  return semver.sort(lists.flat());
}

function packageOf(name: string, version: string, { system }: ToolchainContext): string {
  if (name === 'bun') return `@oven/bun-linux-${system.arch === 'arm64' ? 'aarch64' : 'x64'}`;
  return name === 'yarn' && semver.major(version) > 1 ? '@yarnpkg/cli-dist' : name;
}

/** Lays the folder out as a global install does: other tools look for npm under `lib/node_modules`. */
async function build(
  name: string,
  version: string,
  folder: string,
  context: ToolchainContext,
): Promise<void> {
  const home = `lib/node_modules/${name}`;
  await unpackNpmPackage({ name: packageOf(name, version, context), version }, join(folder, home), context);
  const manifest = JSON.parse(await readFile(join(folder, home, 'package.json'), 'utf8'));
  let programs: Record<string, string> = name === 'bun' ? { bun: 'bin/bun', bunx: 'bin/bun' } : manifest.bin;
  await mkdir(join(folder, 'bin'));

  // From version 12 pnpm is a native program, which its install script would put in place.
  const native = `@pnpm/exe.linux-${context.system.arch}`;
  if (manifest.optionalDependencies?.[native]) {
    await unpackNpmPackage({ name: native, version }, join(folder, home), context, (path) => path === 'pnpm');
    programs = { pnpm: 'pnpm', pn: 'pnpm' };
    await writeFile(join(folder, 'bin/pnpx'), '#!/bin/sh\nexec pnpm dlx "$@"\n', { mode: 0o755 });
  }
  for (const [command, file] of Object.entries(programs)) {
    const target = posix.join(home, posix.join('/', file));
    await chmod(join(folder, target), 0o755);
    // A link would need Developer Mode on a Windows host.
    const launcher = `#!/bin/sh\nexec "\${0%/*}"/${shellWord(`../${target}`)} ${command === 'bunx' ? 'x ' : ''}"$@"\n`;
    await writeFile(join(folder, 'bin', basename(command)), launcher, { mode: 0o755 });
  }
}
