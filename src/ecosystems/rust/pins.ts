import { TwinError } from '../../support/errors.js';
import {
  CRATE_NAME,
  CRATE_VERSION,
  type Crates,
  entriesOf,
  groupCrates,
  includesCrate,
  seriesOf,
} from './lockfile.js';

interface CrateState {
  /** Null without a lockfile. */
  locked: Crates | null;
  gitDependencies: Map<string, string>;
}

/** What `cargo-pin.guest.ts` is asked to do. */
export interface PinRequest {
  crates: Crates;
  /** Whether a crate that cargo moves from its pin is an error, as it is when no fix can be the cause. */
  strict: boolean;
  /** Crates for which a fix adds or changes a `[patch]`. */
  patched: string[];
  /** Other crates are taken as of this day. */
  before: string | null;
}

/**
 * The versions that cargo is to prefer. It leaves one only where a range or a `[patch]` rules it out, or
 * a new version needs another, so all that is decided here is what a changed lockfile or git source releases.
 */
export function preferredCrates(captured: Crates, before: CrateState, now: CrateState): Crates {
  const invalid = entriesOf(captured).find(
    ([name, version]) => !CRATE_NAME.test(name) || !CRATE_VERSION.test(version),
  );
  if (invalid) {
    const name = JSON.stringify(invalid.join('@').slice(0, 120));
    throw new TwinError('invalid-capsule', `the capsule lists ${name}, which is no crate`, {
      hint: 'Capture the failure again, or pass --no-pin.',
    });
  }
  const isRelocked = (name: string, version: string): boolean =>
    !!before.locked &&
    !!now.locked &&
    includesCrate(before.locked, name, version) &&
    !includesCrate(now.locked, name, version);
  const kept = entriesOf(captured).filter(
    ([name, version]) =>
      !isRelocked(name, version) && !(version.startsWith('git:') && hasNewSource(name, before, now)),
  );
  const taken = new Set(kept.map(([name, version]) => `${name} ${seriesOf(version)}`));
  const rest = entriesOf(now.locked ?? {}).filter(
    ([name, version]) => !taken.has(`${name} ${seriesOf(version)}`),
  );
  return groupCrates([...kept, ...rest]);
}

/** A crate that no manifest names comes with one that does. */
function hasNewSource(name: string, before: CrateState, now: CrateState): boolean {
  const names = now.gitDependencies.has(name) ? [name] : [...now.gitDependencies.keys()];
  return names.some((one) => before.gitDependencies.get(one) !== now.gitDependencies.get(one));
}
