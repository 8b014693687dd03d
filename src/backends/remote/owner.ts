import { randomBytes } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { statePath } from '../../support/home.js';
import { listFolder } from '../../support/json-file.js';

/** Labels this user's machines on a service that others share, so that `twin stop` leaves theirs alone. */
export function ownerIds(): { own: string; all: string[] } {
  const folder = statePath('owner');
  // Two first runs at once make two ids, and both stay this user's.
  const known = listFolder(folder).filter((name) => /^[0-9a-f]{16}$/.test(name));
  const [own = randomBytes(8).toString('hex')] = known;
  if (known.length > 0) return { own, all: known };
  mkdirSync(statePath('owner', own), { recursive: true, mode: 0o700 });
  return { own, all: [own] };
}
