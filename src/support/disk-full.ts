import { hasErrorCode, TwinError } from './errors.js';
import { cachePath } from './home.js';

export function diskFullError(cause: unknown): TwinError {
  return new TwinError('disk-full', `the disk that holds ${cachePath()} is full`, {
    hint: 'Free some space, for example with `twin cache prune`, or point TWIN_HOME at another disk.',
    cause,
  });
}

/** For a write that a run can do without: a full disk is no reason to lose its verdict. */
export function unlessDiskIsFull(write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!isDiskFullError(error)) throw error;
  }
}

/** Whether a write failed for lack of room. That is never the fault of the source or the fix. */
export function isDiskFullError(error: unknown): boolean {
  if (hasErrorCode(error, 'disk-full', 'ENOSPC', 'EDQUOT')) return true;
  return error instanceof Error && isDiskFullError(error.cause);
}
