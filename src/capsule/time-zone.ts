import type { Capsule } from './schema.js';

/** The zone that the command ran in. */
export function timeZoneOf(capsule: Capsule): string | null {
  const value = capsule.env.TZ?.value?.replace(/^:/, '');
  // A path such as /etc/localtime names a zone only on the reporter's computer.
  return value && !value.startsWith('/') ? value : capsule.locale.timeZone;
}

/** One spelling for all names of a zone, such as `Asia/Calcutta` and `Asia/Kolkata`. */
export function canonicalZone(name: string): string {
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name.replace(/^:/, '') }).resolvedOptions().timeZone;
  } catch {
    // A POSIX rule such as `CET-1CEST` has no other name.
    return name;
  }
}
