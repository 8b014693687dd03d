import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { cachedFolder } from '../../../support/cached-folder.js';
import { TwinError } from '../../../support/errors.js';
import { guestPaths } from '../../../support/guest-paths.js';
import { keyOf, sha256 } from '../../../support/hash.js';
import { guardedFetch } from '../../../support/network/fetch.js';
import { registryUrls } from '../../../support/network/registries.js';
import { loginHeader } from '../../../support/network/registry-logins.js';
import { chooseVersion } from '../../../toolchains/semver-choice.js';
import type { ToolchainContext, ToolchainProvider } from '../../../toolchains/toolchain.js';
import { type IndexFile, indexFiles, releasesAmong } from '../registry/index-pages.js';

/** uv from its wheel: the reporter's, and as `uv-resolver` the one that twin runs, which is not on the `PATH`. */
export const uvProvider: ToolchainProvider = {
  names: ['uv', 'uv-resolver'],
  async provide(name, wanted, context) {
    const scope = [context.system.arch, context.registries.python];
    let listed: IndexFile[] | undefined;
    const { version, notes } = await chooseVersion({
      name: 'uv',
      wanted,
      scope,
      async versions() {
        listed = await wheels(context);
        return uvVersions(listed);
      },
    });
    const { path, cached } = await cachedFolder(`uv-${version}-${keyOf(scope).slice(0, 8)}`, async (folder) =>
      unpack(version, listed ?? (await wheels(context)), folder, context),
    );
    const guestPath = `${guestPaths.supplies}/${name}`;
    return {
      version,
      layers: [{ kind: 'supplied', key: `${name}-${basename(path)}`, hostPath: path, guestPath }],
      path: name === 'uv' ? [`${guestPath}/bin`] : [],
      env: {},
      versionCommand: `${guestPath}/bin/uv --version`,
      cached,
      notes,
    };
  },
  sources: async () => ['your Python index'],
  versions: async (_name, context) => uvVersions(await wheels(context)),
};

function uvVersions(files: IndexFile[]): string[] {
  return releasesAmong(files).filter((version) => /^\d+\.\d+\.\d+$/.test(version));
}

async function wheels(context: ToolchainContext): Promise<IndexFile[]> {
  const cpu = context.system.arch === 'arm64' ? 'aarch64' : 'x86_64';
  const files = await indexFiles('uv', context);
  return files.filter(({ name }) => name.includes('manylinux') && name.endsWith(`_${cpu}.whl`));
}

async function unpack(
  version: string,
  files: IndexFile[],
  folder: string,
  context: ToolchainContext,
): Promise<void> {
  const wheel = files.find((file) => file.version === version);
  const policy = { publicAddresses: true, registries: registryUrls(context.registries), allowedHosts: [] };
  const limits = { maxBytes: 200 * 2 ** 20, timeoutMs: 600_000, signal: context.signal };
  const headers = await loginHeader(wheel?.url ?? '', context.registries.logins);
  const download = wheel && (await guardedFetch(wheel.url, { policy, headers, ...limits }));
  if (!download?.ok || (wheel?.sha256 && sha256(download.body) !== wheel.sha256)) {
    throw new TwinError('toolchain', `uv ${version} could not be downloaded intact`, {
      hint: 'Check the Python package index that you have configured.',
    });
  }
  const { unzipSync } = await import('fflate');
  const programs = unzipSync(download.body, { filter: ({ name }) => /\/scripts\/uvx?$/.test(name) });
  await mkdir(join(folder, 'bin'));
  for (const [path, content] of Object.entries(programs)) {
    await writeFile(join(folder, 'bin', basename(path)), content, { mode: 0o755 });
  }
}
