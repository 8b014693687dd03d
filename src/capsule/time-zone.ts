import type { Capsule } from './schema.js';

/** The zone that the command ran in. */
export function timeZoneOf(capsule: Capsule): string | null {
  const value = capsule.env.TZ?.value?.replace(/^:/, '');
  // A path such as /etc/localtime names a zone only on the reporter's computer.
  return value && !value.startsWith('/') ? value : capsule.locale.timeZone;
}
