import type { Capsule } from '../capsule/schema.js';

export const CAPSULE_HELP = 'a file, an https:// URL or a GitHub issue link';

export async function readCapsule(source: string): Promise<Capsule> {
  const { openCapsule } = await import('../engine/open-capsule.js');
  return openCapsule(source, { cwd: process.cwd(), typedByUser: true });
}
