import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { offline } from '../../../src/backends/backend.js';
import { openBackend } from '../../../src/backends/index.js';
import { openMachine } from '../../../src/machines/open.js';
import { machineEdits, runOnMachine, writeOnMachine } from '../../../src/machines/work.js';
import { captureIn, reportOf } from '../../support/bug.js';
import { eventually, fork, listen, processesWith } from '../../support/machines.js';
import { twinOnTerminal } from '../../support/terminal.js';
import { git, makeRepo, scratch, twin, writeFiles } from '../../support/twin.js';

// A home of its own, since `twin stop` stops every machine in it.
const home = scratch();
const env = { TWIN_HOME: home };
const cli = (args, options = {}) =>
  twin(args, { env, stdin: options.input ? undefined : 'ignore', ...options });
const check = 'test "$(cat value)" = right || { echo "AssertionError: value is $(cat value)"; exit 1; }\n';
const secret = 'it\'s "$HOME"\n`id`';
let repo: string;
let capsule: string;

async function keep(options = [], variables = {}) {
  const args = ['replay', capsule, '--keep', '--attempts', '1', ...options];
  const report = await reportOf(args, { cwd: repo, env: { ...env, ...variables } });
  expect(report).toMatchObject({ verdict: 'reproduced', kept: true });
  return { id: report.machineId, runId: report.runId };
}

beforeAll(async () => {
  process.env.TWIN_HOME = home;
  repo = await makeRepo({
    'app/check.sh': check,
    'app/value': 'old',
    notes: 'a\n',
    gone: 'x\n',
    '.gitignore': 'ignored\n',
  });
  writeFiles(repo, { 'app/value': 'wrong' });
  capsule = await captureIn(join(repo, 'app'), { argv: ['sh', 'check.sh'] });
});
afterAll(() => cli(['stop']));

test('with no machine, each command says so', async () => {
  expect(await cli(['stop'])).toMatchObject({ exitCode: 0, stdout: 'No twin machines running.' });
  expect(await cli(['list', '--json'])).toMatchObject({ exitCode: 0, stdout: '[]' });
  expect(await cli(['exec', 'abc', '--', 'true'])).toMatchObject({ exitCode: 1 });
  expect(await cli(['exec', 'true'])).toMatchObject({ exitCode: 2 });
  expect(await cli(['shell'])).toMatchObject({
    exitCode: 2,
    stderr: 'twin: twin shell needs an interactive terminal; use --web for a browser terminal',
  });
});

describe('a kept machine', () => {
  let machine: { id: string; runId: string };
  const inside = async (text) => runOnMachine(await openMachine(machine.id), text, { timeoutMs: 60_000 });
  beforeAll(async () => {
    const setup = 'cd /tmp/twin/repo; echo built > "left [over]"; echo rewritten >> notes';
    machine = await keep([
      '--env',
      `TOKEN=${secret}`,
      '--setup',
      setup,
      '--before',
      'sleep 600 & echo $! > /tmp/service',
    ]);
  });

  test('is listed, and runs a command with its input, output and exit code', async () => {
    expect((await cli(['list'])).stdout).toBe(
      `MACHINE   RUN       STATE\n${machine.id}  ${machine.runId}  kept`,
    );
    const script = 'kill -0 $(cat /tmp/service); pwd; echo "$TZ $TOKEN"; cat >&2; exit 4';
    expect(
      await cli(['exec', machine.id.slice(0, 3), '--', 'sh', '-c', script], { input: 'piped' }),
    ).toMatchObject({
      exitCode: 4,
      stdout: `/tmp/twin/repo/app\nAmerica/New_York ${secret}`,
      stderr: 'piped',
    });
  });

  test('has a real terminal, which outlasts a detach', async () => {
    const first = twinOnTerminal(['shell'], env);
    const commit = (await git(repo, 'rev-parse', 'HEAD')).slice(0, 12);
    await first.see(
      `twin: you are in the reporter's environment; commit ${commit}; rerun the failing command with: sh check.sh\r\n`,
    );
    await first.see('app# ');
    const sleeper = "sh -c 'echo started-$((6*7)); exec sleep 600'\r";
    for (const [key, answer] of [
      ['\x03', 'code 130'],
      ['\x1a', 'code 148'],
    ]) {
      first.type(sleeper);
      await first.see('started-42');
      first.type(key);
      await first.see('app# ');
      first.type('echo code $?\r');
      await first.see(answer);
    }
    first.resize(77, 21);
    first.type(
      'until [ "$(stty size)" = "21 77" ]; do sleep 0.1; done; printf "\\033]52;c;eA==\\007\\033[31m%s\\n" resized\r',
    );
    await first.see('\x1b[31mresized');
    expect(first.screen()).not.toContain('\x1b]52');
    first.type('\x1d');
    expect(await first.exited).toBe(0);

    const second = twinOnTerminal(['shell', machine.id], env);
    await second.see('\x1b[31mresized');
    second.type('jobs; exec sh -c "exit 3"\r');
    await second.see('Stopped');
    expect(await second.exited).toBe(3);
    expect(await inside('echo still here')).toMatchObject({ output: expect.stringContaining('still here') });
  });

  test('tells the captured failure from others, for many callers at once', async () => {
    expect(await inside('sh check.sh')).toMatchObject({ exitCode: 1, isCapturedFailure: true });
    expect(await inside('echo "TypeError: other"; exit 1')).toMatchObject({ isCapturedFailure: false });
    const codes = Array.from({ length: 50 }, (_, code) => code);
    const results = await Promise.all(codes.map((code) => inside(`exit ${code}`)));
    expect(results.map(({ exitCode }) => exitCode)).toEqual(codes);
  });

  test('writes only files, and only in the repository', async () => {
    const opened = await openMachine();
    for (const path of ['../env.sh', '/etc/hosts', '', 'app', 'notes/under']) {
      await expect(writeOnMachine(opened, path, 'x')).rejects.toMatchObject({ code: 'usage' });
    }
    expect((await machineEdits(opened)).patch).toHaveLength(0);
  });

  test('saves edits as a patch for the source when stopped, and leaves nothing behind', async () => {
    await writeOnMachine(await openMachine(), 'app/value', 'right');
    await inside(`cd ..; printf '\\0\\1' > 'new é.bin'; rm gone; echo edited >> notes; echo x | tee ignored 'left [over]'
      mkdir node_modules; echo x > node_modules/x; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm x`);
    const [keeper] = processesWith(`twin-keeper ${machine.id}`);
    expect(keeper).toBeDefined();
    const patch = join(home, 'runs', machine.runId, `edits-${machine.id}.patch`);
    expect((await cli(['stop'])).stdout).toBe(
      `Stopped 1 machines\n  ${machine.id}\nThe edits of ${machine.id} are saved in ${patch}`,
    );

    const target = join(scratch(), 'clone');
    await git(repo, 'clone', '-q', repo, target);
    writeFileSync(join(target, 'app/value'), 'wrong');
    await git(target, 'apply', patch);
    expect(await git(target, '-c', 'core.quotePath=false', 'status', '--short')).toBe(
      ' M app/value\n D gone\n M notes\n?? "new é.bin"',
    );
    expect(readFileSync(join(target, 'app/value'), 'utf8')).toBe('right');
    expect(readFileSync(join(target, 'new é.bin'))).toEqual(Buffer.from([0, 1]));

    expect(processesWith(machine.id)).toEqual([]);
    expect(
      readdirSync(home, { recursive: true }).filter((path) => /\.sock$|machine\.json$/.test(path)),
    ).toEqual([]);
    expect((await cli(['exec', machine.id, '--', 'true'])).stderr).toContain(patch);
  });
});

test('a machine that was not kept is no place for a command, and two need a name', async () => {
  const backend = await openBackend('local');
  const { id } = await fork(backend, { network: offline });
  expect(await cli(['exec', id, '--', 'true'])).toMatchObject({
    exitCode: 1,
    stderr: `twin: machine ${id} was not kept by \`twin replay --keep\` (no /tmp/twin/shell.sh)`,
  });
  await fork(backend);
  expect(await cli(['exec', '--', 'true'])).toMatchObject({ exitCode: 2 });
});

test('a killed keeper is replaced, and the network with it', async () => {
  const { port } = await listen();
  const { id } = await keep(['--allow-host', `127.0.0.1:${port}`]);
  process.kill(Number(processesWith(`twin-keeper ${id}`)[0]), 'SIGKILL');
  await eventually(() => processesWith(`twin-keeper ${id}`)).toEqual([]);
  const get = `fetch('http://127.0.0.1:${port}/x').then((r) => r.text()).then((text) => { console.log(text); process.exit(); })`;
  expect((await cli(['exec', id, '--', '/opt/twin/runtime/node', '-e', get])).stdout).toBe('GET /x ');
  expect((await cli(['stop', id])).stdout).toBe(`Stopped 1 machines\n  ${id}`);
});

test('an idle machine stops, but not under a running command, and twin says where its edits are', async () => {
  const { id, runId } = await keep([], { TWIN_IDLE_SECONDS: '6' });
  const opened = await openMachine(id);
  expect(await runOnMachine(opened, 'sleep 7; printf right > value', { timeoutMs: 60_000 })).toMatchObject({
    exitCode: 0,
  });
  await eventually(() => existsSync(join(home, 'machines', id))).toBe(false);
  const patch = join(home, 'runs', runId, `edits-${id}.patch`);
  expect(await cli(['list'])).toMatchObject({
    stdout: 'No twin machines running.',
    stderr: `Machine ${id} stopped when idle. The edits of ${id} are saved in ${patch}`,
  });
  expect(readFileSync(patch, 'utf8')).toContain('+right');
});

test('with its keeper killed, a machine still stops when idle, and its last edit is saved', async () => {
  const { id, runId } = await keep([], { TWIN_IDLE_SECONDS: '6' });
  const { connection } = await openMachine(id);
  process.kill(Number(processesWith(`twin-keeper ${id}`)[0]), 'SIGKILL');
  await connection.upload({ files: [{ path: '/tmp/twin/repo/app/value', content: 'right' }] });
  await eventually(async () => (await openBackend('local')).list()).toEqual([]);
  const patch = join(home, 'runs', runId, `edits-${id}.patch`);
  expect((await cli(['list'])).stderr).toBe(
    `Machine ${id} has stopped. The edits of ${id} are saved in ${patch}`,
  );
  expect(readFileSync(patch, 'utf8')).toContain('+right');
  expect(existsSync(join(home, 'cache/local/folders', id))).toBe(false);
});
