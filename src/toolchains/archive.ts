import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { TwinError } from '../support/errors.js';
import { fetchFromRegistry, shownUrl } from '../support/network/fetch.js';
import type { ToolchainContext } from './toolchain.js';

/** A file of a maker's site, or of the user's mirror of it. */
export async function fetchFile(url: string, { registries, signal }: ToolchainContext): Promise<Buffer> {
  const { ok, status, body } = await fetchFromRegistry(url, { registries, signal });
  if (ok) return body;
  throw new TwinError('download', `${shownUrl(new URL(url))} answered ${status}`, {
    hint: 'Check the registry or mirror that you have configured.',
  });
}

/** Saves an archive under its own name. The host never opens it. */
export async function saveArchive(
  url: string,
  expected: { algorithm: 'sha1' | 'sha256'; hex: string },
  folder: string,
  context: ToolchainContext,
): Promise<void> {
  const body = await fetchFile(url, context);
  const name = posix.basename(new URL(url).pathname).replace(/[^\w.-]/g, '_');
  if (createHash(expected.algorithm).update(body).digest('hex') !== expected.hex.trim().split(/\s/)[0])
    throw corrupt(name);
  await writeFile(join(folder, name), body);
}

export function corrupt(what: string): TwinError {
  return new TwinError('checksum', `the download of ${what} does not match its checksum`, {
    hint: 'Try again, and check the mirror if it happens twice.',
  });
}
