import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import semver from 'semver';
import { fetchFile } from '../../toolchains/archive.js';
import type { Distribution, MakersBuild } from '../../toolchains/distribution.js';
import { foldersIn, homeOfProgram, versionFile } from '../../toolchains/host-copy.js';
import { providerFor } from '../../toolchains/provider.js';
import type { ToolchainContext, ToolchainProvider } from '../../toolchains/toolchain.js';
import { compilerIfMissing } from '../c/toolchains.js';

const TOOLCHAIN_MODULE = 'golang.org/toolchain/@v/';

/** From 1.21, each release is a module on every proxy. Its zip holds no links. */
const toolchainModules: MakersBuild = {
  title: "Go's module proxy",
  scope: ({ registries }) => registries.go,
  async versions(context, wanted) {
    // A proxy need not list what it serves.
    if (semver.valid(wanted) && semver.gte(wanted ?? '', '1.21.0')) return [wanted ?? ''];
    const list = (await fetchFile(`${context.registries.go}${TOOLCHAIN_MODULE}list`, context)).toString();
    const pattern = new RegExp(String.raw`-go(\d+\.\d+\.\d+)\.${platformOf(context)}$`, 'gm');
    return semver.sort([...list.matchAll(pattern)].map(([, version = '']) => version));
  },
  async download(version, folder, context) {
    const url = `${context.registries.go}${TOOLCHAIN_MODULE}v0.0.1-go${version}.${platformOf(context)}.zip`;
    const { unzipSync } = await import('fflate');
    for (const [name, content] of Object.entries(unzipSync(await fetchFile(url, context)))) {
      const path = /^golang\.org\/toolchain@[^/]+\/([^\\:]*[^\\:/])$/.exec(name)?.[1];
      if (!path || path.split('/').includes('..')) continue;
      // A module may hold no other go.mod, so the release's own are packed under this name.
      const file = join(folder, path.replace(/(?<=^|\/)_go\.mod$/, 'go.mod'));
      await mkdir(dirname(file), { recursive: true });
      await writeFile(file, content, { mode: /^(?:bin|pkg\/tool)\/|_exec$/.test(path) ? 0o755 : 0o644 });
    }
  },
};

const go: Distribution = {
  // Up to 1.20, a first release has no patch number.
  versionCommand: String.raw`GOTOOLCHAIN=local go version | sed -E 's/(go1\.[0-9]+) /\1.0 /'`,
  alongside: compilerIfMissing,
  host: {
    folders: () => [homeOfProgram('go'), ...foldersIn('~/sdk')],
    releasesIn: versionFile('VERSION', /^go(\S+)/, ['bin/go', 'src/runtime']),
    belongs: (path) =>
      /^(?:VERSION|go\.env|bin(?:\/go(?:fmt)?)?|pkg|(?:src|lib|misc|pkg\/(?:tool|include|linux_\w+))(?:\/.*)?)$/.test(
        path,
      ) && !path.endsWith('/testdata'),
  },
  conda: {
    package: 'go',
    // The other build turns cgo off, which no official release does.
    companions: () => ['_go_select=*=cgo'],
    dependencies: false,
    env: { CC: 'gcc', CXX: 'g++' },
  },
  maker: toolchainModules,
};

export const providers: ToolchainProvider[] = [providerFor('go', go)];

function platformOf({ system }: ToolchainContext): string {
  return system.arch === 'arm64' ? 'linux-arm64' : 'linux-amd64';
}
