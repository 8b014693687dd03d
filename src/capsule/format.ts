import { TwinError } from '../support/errors.js';

export const CAPSULE_FORMAT = 1;
export const MAX_CAPSULE_BYTES = 5 * 1024 * 1024;
export const COMPACT_START = 'twin-capsule gzip base64';
/** A GitHub comment holds 65,536 characters, and a few go around the capsule. */
export const MAX_PASTED_CHARACTERS = 65_000;

export function capsuleTooLarge(label: string): TwinError {
  return new TwinError('capsule-too-large', `${label} is larger than 5 MB, the limit for a capsule`, {
    hint: 'Check that it is the right file, or capture again with fewer included files.',
  });
}
