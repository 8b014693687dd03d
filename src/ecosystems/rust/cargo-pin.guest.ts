// Writes the Cargo.lock of the current folder with the versions of a PinRequest, and checks that they held.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NOTE_MARKER } from '../ecosystem.js';
import {
  CRATES_IO,
  cratesOf,
  entriesOf,
  includesCrate,
  indexPath,
  type LockedPackage,
  parseLockfile,
  seriesOf,
} from './lockfile.js';
import type { PinRequest } from './pins.js';

const MOST_ROUNDS = 8;

const request: PinRequest = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8'));
const wanted = entriesOf(request.crates);
const otherSources = readLock().filter(({ source }) => source && source !== CRATES_IO);
let preferred = wanted
  .filter(([, version]) => !version.startsWith('git:'))
  .map(([name, version]) => ({ name, version, source: CRATES_IO }));

resolve();
releasePatched();
if (request.before) resolveAsOf(request.before);
pinCommits();
reportMoved();

/** Cargo completes a lockfile that names only packages, and keeps each of them that still fits. */
function resolve(): void {
  const tables = [...preferred, ...otherSources].map((locked) =>
    [
      '[[package]]',
      ...Object.entries(locked).map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
    ].join('\n'),
  );
  writeFileSync('Cargo.lock', ['version = 3', ...tables, ''].join('\n'));
  cargo('update', '--workspace');
}

/** A pin hides a patch of another version, so each is lifted to see whether cargo then takes the patch. */
function releasePatched(): void {
  const unused = (): LockedPackage[] => readLock('patch.unused');
  for (const { name, version } of unused().filter((patch) => request.patched.includes(patch.name))) {
    const pinned = preferred;
    preferred = pinned.filter((one) => !inSeriesOf(name, version)(one));
    resolve();
    if (!unused().some(inSeriesOf(name, version))) continue;
    preferred = pinned;
    resolve();
  }
}

/** An older release may depend on other crates, so this takes a few rounds. */
function resolveAsOf(day: string): void {
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const older = readLock()
      .filter(
        ({ name, version, source }) => source === CRATES_IO && !preferred.some(inSeriesOf(name, version)),
      )
      .flatMap((locked) => releaseAsOf(locked, day) ?? []);
    if (older.length === 0) return;
    preferred.push(...older);
    resolve();
  }
}

function releaseAsOf(locked: LockedPackage, day: string): LockedPackage | undefined {
  const indexes = join(process.env.HOME ?? '', '.cargo/registry/index');
  const releases: { vers: string; yanked?: boolean; pubtime?: string }[] = readdirSync(indexes)
    .map((index) => join(indexes, index, '.cache', indexPath(locked.name)))
    .flatMap((file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\0') : []))
    .flatMap((record) => (record.startsWith('{') ? [JSON.parse(record)] : []));
  const inTime = releases.filter(({ pubtime = '' }) => pubtime.slice(0, 10) <= day);
  if (inTime.some(({ vers }) => vers === locked.version)) return undefined;
  const version = inTime
    .filter(
      ({ vers, yanked }) => !yanked && !/^[^+]*-/.test(vers) && seriesOf(vers) === seriesOf(locked.version),
    )
    .map(({ vers }) => vers)
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .at(-1);
  return version ? { ...locked, version } : undefined;
}

function pinCommits(): void {
  for (const [name, pin] of wanted.filter(([, version]) => version.startsWith('git:'))) {
    const commit = pin.slice('git:'.length);
    const locked = readLock().filter((one) => one.name === name && one.source.startsWith('git+'));
    const [first] = locked;
    if (first && !locked.some(({ source }) => source.endsWith(commit))) {
      cargo('update', '-p', `${name}:${first.version}`, '--precise', commit);
    }
  }
}

function reportMoved(): void {
  const installed = cratesOf(readLock());
  const moved = wanted.flatMap(([name, version]) => {
    const others = entriesOf(installed).filter(
      ([crate, other]) => crate === name && !includesCrate(request.crates, name, other),
    );
    const lost = others.length > 0 && !includesCrate(installed, name, version);
    return lost ? [`${name} ${others.map(([, other]) => other).join(', ')} in place of ${version}`] : [];
  });
  if (moved.length === 0) return;
  if (!request.strict) {
    console.log(`${NOTE_MARKER}The changed manifests need ${moved.join('; ')}.`);
    return;
  }
  console.error(`The capsule's versions do not fit the manifests: cargo chose ${moved.join('; ')}.`);
  process.exit(1);
}

function inSeriesOf(name: string, version: string): (other: LockedPackage) => boolean {
  return (other) => other.name === name && seriesOf(other.version) === seriesOf(version);
}

function readLock(kind?: 'patch.unused'): LockedPackage[] {
  return existsSync('Cargo.lock') ? parseLockfile(readFileSync('Cargo.lock', 'utf8'), kind) : [];
}

function cargo(...args: string[]): void {
  try {
    execFileSync('cargo', args, { stdio: 'inherit' });
  } catch {
    process.exit(1);
  }
}
