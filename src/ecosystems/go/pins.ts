import { TwinError } from '../../support/errors.js';
import { type GoBuild, isLater, type Requirement, requirementsOf } from './build.js';

export const MODULE_PATH = /^\w[\w.~/-]{0,300}$/;
const MODULE_VERSION = /^v\d[\w.+-]{0,100}$/;

/** The modules that must be held at the capsule's version, since the tree would build with another. */
export function findPins(
  versions: Record<string, string>,
  captured: GoBuild,
  current: GoBuild,
): { path: string; version: string }[] {
  const before = requirementsOf(captured);
  const pins = [...requirementsOf(current)].flatMap(([path, now]) => {
    const version = Object.hasOwn(versions, path) ? versions[path] : undefined;
    const held = version && now.version && version !== now.version;
    return held && !isReleased(version, before.get(path), now) ? [{ path, version }] : [];
  });
  const invalid = pins.find(({ path, version }) => !MODULE_PATH.test(path) || !MODULE_VERSION.test(version));
  if (!invalid) return pins;
  const name = JSON.stringify(`${invalid.path}@${invalid.version}`.slice(0, 120));
  throw new TwinError('invalid-capsule', `the capsule lists ${name}, which is no Go module`, {
    hint: 'Capture the failure again, or pass --no-pin.',
  });
}

function isReleased(version: string, before: Requirement | undefined, now: Requirement): boolean {
  if (now.excluded.includes(version) && !before?.excluded.includes(version)) return true;
  if (now.version === before?.version && !now.replacement === !before?.replacement) return false;
  // A requirement is a minimum, which a later version still meets. A replacement is exact.
  return before?.version === version || !!now.replacement || isLater(now.version ?? '', version);
}
