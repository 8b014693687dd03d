import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawn } from '@lydell/node-pty';
import { execaNode } from 'execa';
import { beforeAll, expect, test, vi } from 'vitest';
import { openBackend } from '../../../src/backends/index.js';
import { readRecord } from '../../../src/runs/record.js';
import { reportSchema } from '../../../src/runs/report.js';
import { buggy, captureIn, makeBugRepo, mended } from '../../support/bug.js';
import {
  checkout,
  patchFor,
  scratch,
  sharedHome,
  twin,
  twinBin,
  twinEnv,
  writeFiles,
} from '../../support/twin.js';

const bug = { repo: '', capsule: '', truePatch: '', wrongPatch: '' };

beforeAll(async () => {
  bug.repo = await makeBugRepo();
  bug.capsule = await captureIn(bug.repo);
  bug.truePatch = await patchFor(bug.repo, { 'day.js': mended });
  bug.wrongPatch = await patchFor(bug.repo, { 'day.js': `// The day of the month.\n${buggy}` });
});

const run = (command, args = [], options = {}) =>
  twin([command, bug.capsule, '--attempts', '1', ...args], { cwd: bug.repo, ...options });

function replayOnTerminal(env) {
  const args = [twinBin, 'replay', bug.capsule, '--attempts', '1'];
  const terminal = spawn(process.execPath, args, {
    cwd: bug.repo,
    name: 'xterm',
    env: { ...process.env, ...twinEnv, ...env },
  });
  let screen = '';
  terminal.onData((text) => {
    screen += text;
  });
  return new Promise((resolve) => terminal.onExit(() => resolve(screen)));
}

test('replay prints its report on stdout and its progress on stderr, and logs has the output', async () => {
  const { exitCode, stdout, stderr } = await run('replay', [], { env: { FORCE_COLOR: '1' } });
  expect(stdout).toMatch(/^Replay on local \(machine \w+, run \w+\)\n {2}✓ prepare workspace {2}\d+\.\ds\n/);
  expect(stdout).toMatch(/\n\nREPRODUCED: .*\nNext: .*twin verify/);
  expect(stderr).toContain('prepare workspace');
  expect(stdout + stderr).not.toContain('\x1b');
  expect(stderr).not.toContain('midnight');
  expect(exitCode).toBe(0);
  expect((await twin(['logs', /run (\w+)/.exec(stdout)[1]])).stdout).toContain('midnight');
});

test('colour and a spinner appear on a terminal, but not under NO_COLOR', async () => {
  const [fancy, plain] = await Promise.all(['', '1'].map((NO_COLOR) => replayOnTerminal({ NO_COLOR })));
  expect(fancy).toContain('\x1b[32m✓');
  expect(fancy).toMatch(/[⠀-⣿]/);
  expect(plain).toContain('prepare workspace');
  expect(plain).not.toMatch(/[\x1b⠀-⣿]/);
});

test('verify exits 0 only for FIXED, takes a patch on stdin, and keeps --json apart from --verbose', async () => {
  const fixed = await run('verify', ['--patch', '-'], { input: readFileSync(bug.truePatch) });
  expect(fixed.stdout).toMatch(
    /\nFIXED: the command passes in the reporter's environment with the fix applied\.$/,
  );
  const wrong = await run('verify', ['--patch', bug.wrongPatch, '--json', '-v']);
  expect(reportSchema.parse(JSON.parse(wrong.stdout)).outcome).toBe('still-failing');
  expect(wrong.stderr).toContain('midnight');
  expect([fixed.exitCode, wrong.exitCode]).toEqual([0, 1]);
});

test('an endless patch is refused', async () => {
  expect((await run('verify', ['--patch', '/dev/zero'])).stderr).toContain('over 20 MB');
});

test("a failure of the host's own system is explained without a stack trace", async () => {
  const { exitCode, stderr } = await run('replay', [], { env: { TWIN_HOME: bug.capsule } });
  expect(stderr).toMatch(/^twin: ENOTDIR.*\nCheck the permissions.*TWIN_HOME.*$/);
  expect(exitCode).toBe(1);
});

test.each(['SIGINT', 'SIGTERM'])(
  '%s stops the machines, and then exits 130 with no verdict',
  async (signal) => {
    vi.stubEnv('TWIN_HOME', sharedHome);
    const backend = await openBackend('local');
    const child = run('replay', ['--before', 'sleep 600']);
    const isMine = async (runId) => {
      return (await readRecord(runId).catch(() => null))?.owner.pid === child.pid;
    };
    const machines = async () =>
      (await Promise.all((await backend.list()).map(({ runId }) => isMine(runId)))).filter(Boolean);
    let progress = '';
    child.stderr.on('data', (chunk) => {
      progress += chunk;
    });
    await expect
      .poll(async () => progress.includes('run the command') && (await machines()).length, {
        timeout: 100_000,
      })
      .toBe(1);
    child.kill(signal);
    expect(await child).toMatchObject({ exitCode: 130, stdout: '' });
    expect(await machines()).toEqual([]);
  },
);

test('the library gives the same verdict, with progress', async () => {
  const program = `import { readFileSync } from 'node:fs';
    import { openCapsule, verifyFix } from ${JSON.stringify(join(checkout, 'dist/index.js'))};
    const [capsule, patch] = process.argv.slice(2), cwd = process.cwd(), seen = new Set();
    const fix = { kind: 'patch', patch: readFileSync(patch) };
    const report = await verifyFix(await openCapsule(capsule, { cwd }), { cwd, fix, attempts: 1, onProgress: ({ type }) => seen.add(type) });
    console.log(report.outcome, seen.has('attempt-finished'));`;
  const script = join(writeFiles(scratch(), { 'use.mjs': program }), 'use.mjs');
  expect(
    (await execaNode(script, [bug.capsule, bug.truePatch], { cwd: bug.repo, env: twinEnv })).stdout,
  ).toBe('fixed true');
});
