// Up to 18.12, `node --test` prints a line for each file, and a file's own output only when it fails.
import { samePath } from '../identity/paths.js';
import { type Invocation, isFromRunner, type Reading } from '../reading.js';

const HOOK_FILE = '/tmp/twin-test-names.cjs';
const HOOK = `const { prototype } = require('child_process').ChildProcess;
const { spawn } = prototype;
if (process.execArgv.includes('--test')) prototype.spawn = function (options) {
  const [result, chunks] = [spawn.call(this, options), []];
  this.stdout?.on('data', (chunk) => chunks.push(chunk)).on('end', () => process.stdout.write(chunks.join('')));
  return result;
};`;
const WITH_HOOK = `printf %s "$0" > ${HOOK_FILE}; NODE_OPTIONS="--require ${HOOK_FILE} $NODE_OPTIONS" exec "$@"`;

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

/** The same run, with the runner passing on what each file prints. */
export function withFilesOutput({ argv, env }: Invocation): Invocation {
  return { argv: ['sh', '-c', WITH_HOOK, HOOK, ...argv], env };
}
