import { constants, cpSync, existsSync, realpathSync, statSync } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import semver from 'semver';
import { type CachedFolder, cachedFolder } from '../../../support/cached-folder.js';
import { hasErrorCode, TwinError, usageError } from '../../../support/errors.js';
import { keyOf, sha256 } from '../../../support/hash.js';
import { corrupt } from '../../../toolchains/archive.js';
import {
  type DownloadContext,
  download,
  jsonFrom,
  npmVersions,
  unpack,
  unpackNpmPackage,
} from '../registry/download.js';

export interface NodeBuildContext extends DownloadContext {
  arch: 'x64' | 'arm64';
}

interface NodeSource {
  versions(context: NodeBuildContext): Promise<string[]>;
  unpack(version: string, into: string, context: NodeBuildContext): Promise<void>;
}

/** A cached folder with `bin/node` and `include/` of one exact version, for Linux with glibc. */
export function nodeBuild(version: string, context: NodeBuildContext): Promise<CachedFolder> {
  return cachedFolder(`node-${version}-${context.arch}`, (folder) =>
    fromFirstSource((source) => source.unpack(version, folder, context)),
  );
}

/** The versions that `nodeBuild` can bring, oldest first. */
export function nodeVersions(context: NodeBuildContext): Promise<string[]> {
  return fromFirstSource((source) => source.versions(context));
}

/** The running Node, if it is a self-contained build. A distribution's own has other ICU and zone data. */
export function hostNodeBuild(): Promise<CachedFolder> | null {
  const settings = Object.entries(process.config.variables);
  const borrowsLibraries = settings.some(
    ([name, value]) =>
      (name.startsWith('node_shared') && String(value) === 'true') || /icu-system/.test(`${value}`),
  );
  const binary = realpathSync(process.execPath);
  const headers = join(binary, '../../include/node');
  if (process.platform !== 'linux' || borrowsLibraries || !existsSync(headers)) return null;
  const { size, mtimeMs } = statSync(binary);
  return cachedFolder(
    `node-${process.versions.node}-host-${keyOf(binary, size, mtimeMs)}`,
    async (folder) => {
      await mkdir(join(folder, 'bin'));
      await copyFile(binary, join(folder, 'bin/node'), constants.COPYFILE_FICLONE);
      cpSync(headers, join(folder, 'include/node'), {
        recursive: true,
        dereference: true,
        filter: isForLinux,
      });
    },
  );
}

async function fromFirstSource<T>(use: (source: NodeSource) => Promise<T>): Promise<T> {
  const chosen = process.env.TWIN_NODE_SOURCE;
  if (chosen === 'npm') return use(repack);
  if (chosen === 'official') return use(official);
  if (chosen) throw usageError(`TWIN_NODE_SOURCE is "${chosen}"`, 'Set it to official or npm, or unset it.');
  return use(official).catch((error) => {
    if (error instanceof TwinError && !hasErrorCode(error, 'checksum')) return use(repack);
    throw error;
  });
}

const official: NodeSource = {
  async versions(context) {
    const url = mirrorUrl('index.json');
    const releases = jsonFrom<{ version: string; files: string[] }[]>(url, await download(url, context));
    const built = releases.filter(({ files }) => files.includes(`linux-${context.arch}`));
    return semver.sort(built.flatMap(({ version }) => semver.valid(version) ?? []));
  },
  async unpack(version, into, context) {
    const file = `node-v${version}-linux-${context.arch}.tar.gz`;
    const sums = await download(mirrorUrl(`v${version}/SHASUMS256.txt`), context);
    const archive = await download(mirrorUrl(`v${version}/${file}`), context);
    if (
      !sums
        .toString()
        .split(/\r?\n/)
        .includes(`${sha256(archive)}  ${file}`)
    )
      throw corrupt(file);
    await unpack(archive, into, isRuntimeFile);
  },
};

const repack: NodeSource = {
  versions: (context) => npmVersions(`node-linux-${context.arch}`, context),
  unpack: (version, into, context) =>
    unpackNpmPackage({ name: `node-linux-${context.arch}`, version }, into, context, isRuntimeFile),
};

function mirrorUrl(path: string): string {
  return (process.env.NODEJS_ORG_MIRROR || 'https://nodejs.org/dist').replace(/\/?$/, '/') + path;
}

function isRuntimeFile(path: string): boolean {
  return path === 'bin/node' || (path.startsWith('include/') && isForLinux(path));
}

// OpenSSL's headers for other systems are most of the files in a build.
function isForLinux(path: string): boolean {
  return !/openssl\/archs\/(?!linux-(?:x86_64|aarch64))/.test(path);
}
