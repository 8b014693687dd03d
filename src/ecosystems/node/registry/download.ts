import { mkdir } from 'node:fs/promises';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import semver from 'semver';
import { TwinError } from '../../../support/errors.js';
import { fetchFromRegistry, shownUrl } from '../../../support/network/fetch.js';
import { loginAdvice, type Registries } from '../../../support/network/registries.js';
import { corrupt } from '../../../toolchains/archive.js';
import { hasIntegrity, isPackageName, type Packument, packumentUrl, tarballUrl } from './packument.js';

export interface DownloadContext {
  registries: Registries;
  signal?: AbortSignal;
}

/** What a run has already been told, by package. A published version never changes. */
const listed = new WeakMap<Registries, Map<string, Packument['versions']>>();

/** A package's versions, oldest first. Empty when the registry does not know it. */
export async function npmVersions(name: string, context: DownloadContext): Promise<string[]> {
  const { versions } = await fetchPackument(name, context);
  listed.set(context.registries, (listed.get(context.registries) ?? new Map()).set(name, versions));
  return semver.sort(Object.keys(versions).filter((version) => semver.valid(version) === version));
}

/** Unpacks one version into a folder, checked against the registry's hash. None of its scripts run. */
export async function unpackNpmPackage(
  { name, version }: { name: string; version: string },
  into: string,
  context: DownloadContext,
  wanted?: (path: string) => boolean,
): Promise<void> {
  const published =
    listed.get(context.registries)?.get(name)?.[version] ??
    (await fetchPackument(name, context)).versions[version];
  if (!published) throw new TwinError('not-published', `the npm registry has no ${name}@${version}`);
  const tarball = await download(tarballUrl(name, published, context.registries), context);
  if (!hasIntegrity(tarball, published)) throw corrupt(`${name}@${version}`);
  await unpack(tarball, into, wanted);
}

export async function download(url: string, context: DownloadContext): Promise<Buffer> {
  const { ok, status, body } = await fetchFromRegistry(url, context);
  if (!ok) throw refused(url, status, context);
  return body;
}

export function jsonFrom<T>(url: string, body: Buffer): T {
  try {
    return JSON.parse(body.toString());
  } catch {
    throw new TwinError('download', `${shownUrl(new URL(url))} did not answer with JSON`, {
      hint: 'Check the registry or mirror that you have configured, and that no login page stands before it.',
    });
  }
}

/** Unpacks the regular files under an archive's one top folder. */
export async function unpack(
  archive: Buffer,
  into: string,
  wanted?: (path: string) => boolean,
): Promise<void> {
  const { x: extract } = await import('tar');
  await mkdir(into, { recursive: true });
  await pipeline(
    Readable.from([archive]),
    extract({
      cwd: into,
      strip: 1,
      strict: true,
      // For thousands of small files, the thread pool's round trips take several times as long as the writes.
      sync: true,
      preserveOwner: false,
      filter: (path, entry) =>
        'type' in entry && entry.type === 'File' && (wanted?.(path.slice(path.indexOf('/') + 1)) ?? true),
    }),
  );
}

async function fetchPackument(name: string, context: DownloadContext): Promise<Packument> {
  if (!isPackageName(name))
    throw new TwinError('bad-package', `${JSON.stringify(name)} is not an npm package`);
  const url = packumentUrl(name, context.registries);
  const headers = { accept: 'application/vnd.npm.install-v1+json, application/json' };
  const { ok, status, body } = await fetchFromRegistry(url, { ...context, headers });
  if (status === 404) return { versions: {} };
  if (!ok) throw refused(url, status, context);
  return { versions: {}, ...jsonFrom<Partial<Packument>>(url, body) };
}

function refused(url: string, status: number, { registries }: DownloadContext): TwinError {
  return new TwinError('download', `${shownUrl(new URL(url))} answered ${status}`, {
    hint: [401, 403].includes(status)
      ? loginAdvice(registries)
      : 'Check the registry or mirror that you have configured.',
  });
}
