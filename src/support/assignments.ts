import { usageError } from './errors.js';

/** Reads `NAME=value` entries, split at the first `=`. A later entry overrides an earlier one. */
export function parseAssignments(entries: readonly string[] = []): Record<string, string> {
  return Object.fromEntries(
    entries.map((entry, index) => {
      const name = /^([^=\s\0]+)=/.exec(entry)?.[1];
      // The entry may be a secret given without its name, so it is never repeated.
      if (name === undefined || entry.includes('\0'))
        throw usageError(`env entry ${index + 1} is not NAME=value`, 'Write it like TZ=Asia/Tokyo.');
      return [name, entry.slice(name.length + 1)];
    }),
  );
}
