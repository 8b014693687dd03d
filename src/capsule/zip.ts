import { buffer } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import yauzl, { type Entry } from 'yauzl';
import { messageOf, TwinError } from '../support/errors.js';
import { listSome } from '../support/list-some.js';
import { printable } from '../support/printable.js';
import { capsuleTooLarge, MAX_CAPSULE_BYTES } from './format.js';

/** For all the files that are looked into. The reader holds each one to the size that it declares. */
const MAX_UNPACKED_BYTES = 10 * MAX_CAPSULE_BYTES;
const MAX_FILES = 1000;
const FORMAT_KEY = /"twin"\s*:\s*\d/;

/** The one capsule in a zip, such as a CI artifact, which may hold other files too. */
export async function unzipCapsule(zip: Buffer, label: string): Promise<Buffer> {
  const found = await capsulesIn(zip, label).catch((error) => {
    if (error instanceof TwinError) throw error;
    throw invalid(`${label} is a zip that cannot be read: ${printable(messageOf(error)).slice(0, 200)}`);
  });
  const [first] = found;
  if (!first) throw invalid(`${label} is a zip with no capsule in it`);
  if (found.every(({ bytes }) => bytes.equals(first.bytes))) return first.bytes;
  throw invalid(`${label} holds ${found.length} capsules: ${listSome(found.map(({ name }) => name))}`);
}

async function capsulesIn(bytes: Buffer, label: string): Promise<{ name: string; bytes: Buffer }[]> {
  const zip = await yauzl.fromBufferPromise(bytes);
  if (zip.entryCount > MAX_FILES) throw new Error(`it has over ${MAX_FILES} files`);
  const found: { name: string; bytes: Buffer }[] = [];
  let unpacked = 0;
  let isAnyTooLarge = false;
  for await (const entry of zip.eachEntry()) {
    if (!mayBeCapsule(entry, zip.entryCount)) continue;
    isAnyTooLarge ||= entry.uncompressedSize > MAX_CAPSULE_BYTES;
    if (entry.uncompressedSize > MAX_CAPSULE_BYTES) continue;
    unpacked += entry.uncompressedSize;
    if (unpacked > MAX_UNPACKED_BYTES) throw new Error('it unpacks to over 50 MB');
    if (entry.isEncrypted()) throw new Error('it needs a password');
    const name = printable(entry.fileName).replaceAll('\n', ' ').slice(0, 200);
    const content = await buffer(await zip.openReadStreamPromise(entry));
    if (crc32(content) !== entry.crc32) throw new Error(`${name} is damaged`);
    if (FORMAT_KEY.test(content.toString('latin1'))) found.push({ name, bytes: content });
  }
  if (found.length === 0 && isAnyTooLarge) throw capsuleTooLarge(`the file in ${label}`);
  return found;
}

function mayBeCapsule({ fileName }: Entry, files: number): boolean {
  return (
    !/^__MACOSX\/|\/$/.test(fileName) && (files === 1 || /capsule[^/]*$|\.(?:json|txt)$/i.test(fileName))
  );
}

function invalid(message: string): TwinError {
  return new TwinError('capsule-invalid', message, { hint: "Unpack it, and pass the capsule's own path." });
}
