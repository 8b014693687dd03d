import type { Capsule } from '../capsule/schema.js';
import type { FindOptions, FoundCapsule } from '../github/found-capsule.js';

export const CAPSULE_HELP = 'a file, an https:// URL or a GitHub issue link';

export async function readCapsule(source: string, wanted?: FindOptions['wanted']): Promise<Capsule> {
  return (await readCapsuleAndLink(source, wanted)).capsule;
}

/** Says on stderr which of an issue's capsules was taken. */
export async function readCapsuleAndLink(
  source: string,
  wanted?: FindOptions['wanted'],
): Promise<FoundCapsule> {
  const { findCapsule } = await import('../github/open-capsule.js');
  const found = await findCapsule(source, { cwd: process.cwd(), typedByUser: true, wanted });
  for (const note of found.notes) process.stderr.write(`${note}\n`);
  return found;
}
