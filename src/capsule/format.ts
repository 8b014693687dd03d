import { TwinError } from '../support/errors.js';

export const CAPSULE_FORMAT = 1;
export const MAX_CAPSULE_BYTES = 5 * 1024 * 1024;

export function capsuleTooLarge(label: string): TwinError {
  return new TwinError('capsule-too-large', `${label} is larger than 5 MB, the limit for a capsule`, {
    hint: 'Check that it is the right file, or capture again with fewer included files.',
  });
}
