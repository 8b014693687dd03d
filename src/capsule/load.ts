import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { hasErrorCode, messageOf, TwinError } from '../support/errors.js';
import type { AccessPolicy } from '../support/network/policy.js';
import { COMPACT_START, capsuleTooLarge, MAX_CAPSULE_BYTES } from './format.js';
import { parseCapsule } from './parse.js';
import type { Capsule } from './schema.js';

const DOWNLOAD_TIMEOUT_MS = 30_000;
/** An artifact may hold logs and traces beside the capsule. */
const MAX_ZIP_BYTES = 100 * 1024 * 1024;
const publicOnly: AccessPolicy = { publicAddresses: true, registries: [], allowedHosts: [] };

export interface LoadOptions {
  /** Where a path starts. Without it no file is read. */
  cwd?: string;
  signal?: AbortSignal;
  /** What a link may reach. Public addresses by default. */
  policy?: AccessPolicy;
  /** The source is the user's own choice: a link may then be private, and a path may be a pipe. */
  typedByUser?: boolean;
}

/** Reads a capsule from a path, an `https://` link, or its own JSON. A file may be zipped. */
export async function loadCapsule(source: string, options: LoadOptions = {}): Promise<Capsule> {
  const kind = capsuleSourceKind(source);
  if (kind === 'json') return parseCapsule(source);
  if (kind === 'link') return download(httpsUrl(source), options);
  if (options.cwd === undefined) {
    throw unreadable('this twin reads no files of the host', "Pass the capsule's JSON or an https:// link.");
  }
  const label = source.length > 200 ? `${source.slice(0, 200)}…` : source;
  return readBytes(await readStart(resolve(options.cwd, source), label, options), label);
}

export function capsuleSourceKind(source: string): 'json' | 'link' | 'file' {
  if (source.trimStart().startsWith('{') || source.includes(COMPACT_START)) return 'json';
  return /^[a-z][a-z\d+.-]+:\/\//i.test(source) ? 'link' : 'file';
}

async function readBytes(bytes: Buffer, label: string): Promise<Capsule> {
  if (!isZip(bytes)) return parseCapsule(bytes, label);
  if (bytes.length > MAX_ZIP_BYTES)
    throw unreadable(`${label} is a zip of over 100 MB`, "Unpack it, and pass the capsule's own path.");
  const { unzipCapsule } = await import('./zip.js');
  return parseCapsule(await unzipCapsule(bytes, label), `the capsule in ${label}`);
}

function isZip(start: Buffer | undefined): boolean {
  return /^PK(?:\x03\x04|\x05\x06)/.test(start?.toString('latin1', 0, 4) ?? '');
}

/** Stops soon after the limit for the file's kind, so that a larger one shows as such. */
async function readStart(path: string, label: string, { typedByUser }: LoadOptions): Promise<Buffer> {
  try {
    const found = await stat(path);
    if (found.isDirectory()) throw new Error('it is a folder');
    if (!found.isFile() && !typedByUser) throw new Error('it is not a regular file');
    const chunks: Buffer[] = [];
    let bytes = 0;
    for await (const chunk of createReadStream(path)) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes > (isZip(chunks[0]) ? MAX_ZIP_BYTES : MAX_CAPSULE_BYTES)) break;
    }
    return Buffer.concat(chunks);
  } catch (error) {
    const cause = hasErrorCode(error, 'ENOENT', 'ENOTDIR', 'ENAMETOOLONG')
      ? 'no such file'
      : messageOf(error);
    throw unreadable(
      `cannot read the capsule ${label}: ${cause}`,
      'Give the path of a capsule file, or an https:// link.',
    );
  }
}

function httpsUrl(link: string): URL {
  const url = URL.parse(link);
  if (url?.protocol !== 'https:') {
    throw unreadable(
      'a link to a capsule must be a valid https:// URL',
      'Or download the file and pass its path.',
    );
  }
  return url;
}

export async function download(
  url: URL,
  { policy = publicOnly, signal, typedByUser }: LoadOptions,
): Promise<Capsule> {
  // The rest of a link may be a password or a signature.
  const label = url.origin + url.pathname;
  const { guardedFetch } = await import('../support/network/fetch.js');
  const limits = { maxBytes: MAX_CAPSULE_BYTES, timeoutMs: DOWNLOAD_TIMEOUT_MS };
  const response = await guardedFetch(url, { ...limits, policy, signal, typedByUser }).catch((error) => {
    throw hasErrorCode(error, 'too-large') ? capsuleTooLarge(label) : error;
  });
  if (response.ok) return readBytes(response.body, label);
  throw unreadable(
    `cannot download the capsule ${label}: HTTP ${response.status}`,
    'Check the link. If it needs a login, download the file and pass its path.',
  );
}

function unreadable(message: string, hint: string): TwinError {
  return new TwinError('capsule-unreadable', message, { hint });
}
