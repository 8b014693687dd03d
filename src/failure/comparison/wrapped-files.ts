// Some runners print a line for each file, and a file's own output only when it fails.

import { isFromRunner, type Reading } from '../../output/reading.js';
import { samePath } from '../identity/paths.js';

/** Whether a passing run of this runner says nothing of its tests, not even how many ran. */
export function hidesPassingTests({ runners }: Reading): boolean {
  return runners.some(({ wrappedFiles }) => wrappedFiles?.length);
}

/** All that such a run can show: the files whose tests failed still run, and now pass. */
export function passedAsFiles(before: Reading, after: Reading): boolean {
  const passed = after.runners.flatMap(({ idleFiles }) => idleFiles ?? []);
  const failed = before.runners.flatMap(({ wrappedFiles }) => wrappedFiles ?? []);
  const isSilent = after.tests.length === 0 && !after.failures.some(isFromRunner);
  return (
    isSilent && failed.length > 0 && failed.every((file) => passed.some((other) => samePath(other, file)))
  );
}
