import { describe, expect, test, vi } from 'vitest';
import { startRun } from '../../../src/runs/start.js';
import { scratch, twin } from '../../support/twin.js';

describe.concurrent('a usage error is a sentence on stderr and exit 2', () => {
  test.for([
    [[], 'Usage: twin'],
    [['replya'], 'Did you mean replay?'],
    [['replay'], "missing required argument 'capsule'"],
    [['replay', 'c.json', '--attempts', '0'], 'Give a whole number from 1 to 100.'],
    [['replay', 'c.json', '--timeout', 'soon'], 'Give a number above 0'],
    [['replay', 'c.json', '--env', 'TZ'], 'env entry 1 is not NAME=value'],
    [['verify', 'c.json'], 'exactly one fix, and got none'],
    [['verify', 'c.json', '--ref', 'a', '--worktree', '.'], 'got --ref and --worktree'],
    [['verify', 'c.json', '--patch', 'a', '--patch', 'b'], 'Give this option once.'],
    [['verify', 'c.json', '--patch', 'missing.patch'], 'cannot read the patch missing.patch'],
    [['verify', 'c.json', '--package', 'left-pad'], '<name>=<folder or tarball>'],
    [['verify', 'c.json', '--ref', 'a', '--keep'], "unknown option '--keep'"],
    [['doctor', '--backend', 'dokcer'], 'no backend named "dokcer"'],
    [['mcp', '--port', '1'], 'Add --http'],
  ])('twin %j', async ([args, message], { expect }) => {
    const { exitCode, stdout, stderr } = await twin(args, { cwd: scratch() });
    expect({ exitCode, stdout }).toEqual({ exitCode: 2, stdout: '' });
    expect(stderr).toContain(message);
    expect(stderr).not.toMatch(/^\s+at /m);
  });
});

test('help is no error', async () => {
  expect(await twin(['verify', '--help'])).toMatchObject({
    exitCode: 0,
    stderr: '',
    stdout: expect.stringContaining('--worktree'),
  });
});

test('logs takes the start of an id, and ends quietly when its reader has gone', async () => {
  const env = { TWIN_HOME: scratch() };
  vi.stubEnv('TWIN_HOME', env.TWIN_HOME);
  const text = 'line\n'.repeat(200_000);
  const { id, finished } = startRun('test', async ({ emit }) => emit({ type: 'output', text }));
  await finished;
  expect((await twin(['logs', id.slice(0, 3)], { env })).stdout).toBe(`${text}[twin] The run is done.`);
  expect(await twin(['logs', 'zz'], { env })).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('no run "zz"'),
  });

  const piped = twin(['logs', id], { env, buffer: { stdout: false } });
  piped.stdout.destroy();
  expect(await piped).toMatchObject({ exitCode: 0, stderr: '' });
});
