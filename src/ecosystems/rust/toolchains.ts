import { join } from 'node:path';
import semver from 'semver';
import { fetchFile, saveArchive } from '../../toolchains/archive.js';
import type { Distribution, MakersBuild } from '../../toolchains/distribution.js';
import { foldersIn, versionFile } from '../../toolchains/host-copy.js';
import { providerFor } from '../../toolchains/provider.js';
import type { ToolchainProvider } from '../../toolchains/toolchain.js';
import { compilerIfMissing } from '../c/toolchains.js';

const distServer = (): string =>
  (process.env.RUSTUP_DIST_SERVER || 'https://static.rust-lang.org').replace(/\/$/, '');
const targetOf = (arch: string): string => `${arch === 'arm64' ? 'aarch64' : 'x86_64'}-unknown-linux-gnu`;

const rustupBuilds: MakersBuild = {
  title: "rustup's server",
  scope: distServer,
  async versions(context, wanted) {
    if (semver.valid(wanted)) return [wanted ?? ''];
    // There is no list of releases, but each line has a first one.
    const line = /^\d+\.\d+$/.test(wanted ?? '') ? wanted : 'stable';
    const channel = await fetchFile(`${distServer()}/dist/channel-rust-${line}.toml`, context);
    const newest = /^\[pkg\.rustc\]\nversion = "(1\.(\d+)\.\d+)/m.exec(channel.toString());
    return newest
      ? [...Array.from({ length: Number(newest[2]) }, (_, minor) => `1.${minor}.0`), newest[1] ?? '']
      : [];
  },
  async download(version, folder, context) {
    for (const part of ['rustc', 'rust-std', 'cargo']) {
      const url = `${distServer()}/dist/${part}-${version}-${targetOf(context.system.arch)}.tar.gz`;
      const hex = (await fetchFile(`${url}.sha256`, context)).toString();
      await saveArchive(url, { algorithm: 'sha256', hex }, folder, context);
    }
  },
  // Each archive has the files of its part two folders down.
  unpack: (archives, home) =>
    `for part in ${archives}/*.tar.gz; do tar -xzof "$part" -C ${home} --strip-components=2; done`,
};

const rustc: Distribution = {
  versionCommand: 'rustc --version',
  alongside: compilerIfMissing,
  host: {
    folders: () => foldersIn(join(process.env.RUSTUP_HOME ?? '~/.rustup', 'toolchains')),
    releasesIn: versionFile(
      'lib/rustlib/multirust-channel-manifest.toml',
      /\[pkg\.rustc\]\nversion = "(\S+)/,
      ['bin/rustc', 'bin/cargo'],
    ),
    belongs: (path) => /^(?:bin|lib|libexec)(?:\/|$)/.test(path) && path !== 'lib/rustlib/src',
  },
  conda: {
    package: 'rust',
    companions: (release, arch) => [`rust-std-${targetOf(arch)}==${release}`],
    dependencies: false,
  },
  maker: rustupBuilds,
};

export const providers: ToolchainProvider[] = [providerFor('rustc', rustc)];
