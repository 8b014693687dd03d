import semver from 'semver';
import { z } from 'zod';
import { TwinError } from '../../../support/errors.js';
import { fetchFile, saveArchive } from '../../../toolchains/archive.js';
import type { MakersBuild } from '../../../toolchains/distribution.js';
import type { ToolchainContext } from '../../../toolchains/toolchain.js';

const LIST = 'https://raw.githubusercontent.com/astral-sh/uv/main/crates/uv-python/download-metadata.json';
const RELEASES = 'https://github.com/astral-sh/python-build-standalone/releases/download';

const listSchema = z.record(z.string(), z.object({ url: z.string(), sha256: z.string().nullish() }));

/** The builds that uv installs, found as uv finds them. */
export const standaloneBuilds: MakersBuild = {
  title: "uv's Python builds",
  scope: () => [process.env.UV_PYTHON_DOWNLOADS_JSON_URL, process.env.UV_PYTHON_INSTALL_MIRROR],
  versions: async (context) => semver.sort([...(await buildsFor(context)).keys()]),
  async download(version, folder, context) {
    const { url = '', hex = '' } = (await buildsFor(context)).get(version) ?? {};
    const mirror = process.env.UV_PYTHON_INSTALL_MIRROR?.replace(/\/$/, '');
    await saveArchive(
      mirror ? url.replace(RELEASES, mirror) : url,
      { algorithm: 'sha256', hex },
      folder,
      context,
    );
  },
  unpack: (archives, home) => `tar -xzof ${archives}/*.tar.gz -C ${home} --strip-components=1`,
};

async function buildsFor(context: ToolchainContext): Promise<Map<string, { url: string; hex: string }>> {
  const address = process.env.UV_PYTHON_DOWNLOADS_JSON_URL || LIST;
  const list = listSchema.safeParse(
    await new Response(await fetchFile(address, context)).json().catch(() => null),
  ).data;
  if (!list)
    throw new TwinError('download', "uv's list of Python builds could not be read", {
      hint: 'Check UV_PYTHON_DOWNLOADS_JSON_URL.',
    });
  const name = new RegExp(
    String.raw`^cpython-(\d+\.\d+\.\d+)-linux-${context.system.arch === 'arm64' ? 'aarch64' : 'x86_64'}-gnu$`,
  );
  return new Map(
    Object.entries(list).flatMap(([key, { url, sha256 }]) => {
      const version = name.exec(key)?.[1];
      return version && sha256 && /install_only.*\.tar\.gz$/.test(url)
        ? [[version, { url, hex: sha256 }]]
        : [];
    }),
  );
}
