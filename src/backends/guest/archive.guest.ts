// Loaded by the agent on first use, so that a machine's start does not pay for a tar library.
import { existsSync, lstatSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { create, UnpackSync } from 'tar';
import type { DownloadOptions } from '../backend.js';
import { makeFolder } from './inside/files.js';
import { asPlainEntry } from './plain-entry.js';

export function unpack(source: Readable, into: string): Promise<void> {
  makeFolder(into);
  const cleared = new Set([join(into, '.')]);
  const clearFolder = (path: string): void => {
    if (cleared.has(path) || path === '/') return;
    clearFolder(dirname(path));
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) rmSync(path);
    cleared.add(path);
  };
  return new Promise((resolve, reject) => {
    const unpacker = new UnpackSync({
      cwd: into,
      strict: true,
      // A checkout may hold links to anywhere, and there is only the machine to reach.
      preservePaths: true,
      preserveOwner: false,
      filter(name, entry) {
        const path = join(into, name, '.');
        if ('type' in entry && entry.type === 'Directory') clearFolder(path);
        else {
          clearFolder(dirname(path));
          if (lstatSync(path, { throwIfNoEntry: false })) rmSync(path, { recursive: true });
        }
        return true;
      },
    });
    // An archive of nothing is all zeros, which the library does not take for an archive.
    let empty = true;
    unpacker.on('error', (error) => (empty ? resolve() : reject(error))).on('close', resolve);
    source.on('error', reject).on('end', () => unpacker.end());
    source.on('data', (chunk: Buffer) => {
      empty &&= chunk.every((byte) => byte === 0);
      try {
        unpacker.write(chunk);
      } catch (error) {
        reject(error);
      }
    });
  });
}

export async function pack(
  paths: string[],
  { onlyChanged, modifiedMs }: DownloadOptions,
  target: Writable,
): Promise<void> {
  const names = paths.filter((path) => existsSync(path)).map((path) => relative('/', path));
  if (names.length === 0) {
    target.write(Buffer.alloc(1024));
    return;
  }
  const changedSinceMs = onlyChanged ? performance.timeOrigin : 0;
  const mtime = modifiedMs === undefined ? undefined : new Date(modifiedMs);
  const filter: typeof asPlainEntry = (path, stat) =>
    asPlainEntry(path, stat) && !('isFile' in stat && stat.isFile() && stat.ctimeMs < changedSinceMs);
  for await (const chunk of create({ cwd: '/', filter, mtime }, names)) {
    await new Promise((resolve, reject) =>
      target.write(chunk, (error) => (error ? reject(error) : resolve(null))),
    );
  }
}
