// Runs in a mount namespace of its own. Covers the project with a copy on tmpfs, which lists a folder's
// entries in the order that they were made, or in the reverse of it.
import { execFileSync } from 'node:child_process';
import {
  cpSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  opendirSync,
  readdirSync,
  readFileSync,
  realpathSync,
} from 'node:fs';
import { join, posix } from 'node:path';
import { guestPaths, systemPath } from '../support/guest-paths.js';

const listings = new Map<string, string[]>(
  Object.entries(JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8'))),
);
const root = realpathSync(guestPaths.repo);
const memory = mkdtempSync(`${guestPaths.root}/ordered-`);
mount('-t', 'tmpfs', 'tmpfs', memory);
for (const name of ['first', 'copy']) mkdirSync(join(memory, name));
const listsNewestFirst = opendirSync(memory).readSync()?.name === 'copy';
copyFolder('.');
mount('--rbind', join(memory, 'copy'), root);

function copyFolder(folder: string): void {
  const present = readdirSync(join(root, folder));
  const wanted = (listings.get(folder) ?? []).filter((name) => present.includes(name));
  const names = [...new Set([...wanted, ...present])];
  for (const name of listsNewestFirst ? names.toReversed() : names) {
    const path = posix.join(folder, name);
    const [from, to] = [join(root, path), join(memory, 'copy', path)];
    if (!lstatSync(from).isDirectory()) {
      cpSync(from, to, { preserveTimestamps: true, verbatimSymlinks: true });
      continue;
    }
    mkdirSync(to);
    const isOrdered = [...listings.keys()].some((listed) => `${listed}/`.startsWith(`${path}/`));
    if (isOrdered) copyFolder(path);
    else mount('--rbind', from, to);
  }
}

function mount(...args: string[]): void {
  execFileSync('mount', ['-n', ...args], { env: { PATH: systemPath.join(':') } });
}
