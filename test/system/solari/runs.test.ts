import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { captureIn, reportOf } from '../../support/bug.js';
import { expectIsolation } from '../../support/isolation.js';
import { eventually } from '../../support/machines.js';
import { gatewayForTest } from '../../support/solari/gateway.js';
import { twinOnTerminal } from '../../support/terminal.js';
import { checkout, commitAll, makeRepo, scratch, twin } from '../../support/twin.js';
import { freshHome, shellBug } from '../containers/support/scenarios.js';

// Every gateway here allows one sandbox at a time, and fails its test if one is left running.
const TWIN_HOME = freshHome();
const envFor = (gateway) => ({ ...gateway.env, TWIN_BACKEND: 'solari', TWIN_HOME });
const hanging = 'echo waiting" "now; sleep 600';
let bug: Awaited<ReturnType<typeof shellBug>>;

beforeAll(async () => {
  bug = await shellBug();
});

function expectNoCredentials(gateway, ...shown) {
  const runs = readdirSync(join(TWIN_HOME, 'runs'), { recursive: true, withFileTypes: true });
  const files = runs.filter((entry) => entry.isFile());
  expect(files.map(({ name }) => name)).toContain('log');
  const written = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'));
  const all = JSON.stringify([shown, written]);
  for (const secret of [gateway.key, ...gateway.sandboxes.map(({ id }) => id.slice(-40))])
    expect(all).not.toContain(secret);
}

test('the example goes from capture to FIXED in one sandbox, whose own Node is too old', async () => {
  const gateway = await gatewayForTest({ hasNode: false });
  const example = join(checkout, 'examples/due-date');
  const project = await makeRepo({});
  cpSync(join(example, 'project'), project, { recursive: true });
  await commitAll(project);
  await execa('npm', ['ci'], { cwd: project });
  const captured = await captureIn(project, { argv: ['npm', 'test'] });

  gateway.faults.ignoreDelete = 1;
  const args = ['verify', captured, '--patch', join(example, 'true-fix.patch'), '--attempts=2'];
  const report = await reportOf(args, { cwd: project, env: envFor(gateway) });
  expect(report, JSON.stringify(report)).toMatchObject({ outcome: 'fixed', backend: 'solari', exitCode: 0 });
  expect(report.notes.join('\n')).toContain('Solari does not enforce the network rules');
  expect(gateway.sandboxes).toMatchObject([{ isAlive: false }]);
  expectNoCredentials(gateway, report);
});

test("a capsule's command and its install scripts reach nothing of the host", async () => {
  await expectIsolation(envFor(await gatewayForTest()));
});

test('a refused key is a sentence and a next step', async () => {
  const env = { ...envFor(await gatewayForTest()), SOLARI_API_KEY: 'mistaken' };
  const { exitCode, stderr } = await twin(['replay', bug.capsule], { cwd: bug.repo, env });
  expect(exitCode).not.toBe(0);
  expect(stderr).toMatch(/Solari refused the key.*Check SOLARI_API_KEY/s);
  expect(stderr).not.toMatch(/mistaken|\n +at /);
});

test.each([
  ['the socket closes, as when the guest is out of memory', (sandbox) => sandbox.dropSockets()],
  ['the sandbox vanishes', (sandbox) => sandbox.kill()],
])('a fix is INCONCLUSIVE when %s', async (_, strike) => {
  const gateway = await gatewayForTest();
  gateway.onOutput = (text, sandbox) => text.includes('waiting now') && strike(sandbox);
  const report = await reportOf(await bug.verifying(hanging), { cwd: bug.repo, env: envFor(gateway) });
  expect(report).toMatchObject({ outcome: 'inconclusive', reason: { code: 'machine-lost' } });
  expect(report.reason.message).toContain('runs out of memory');
  expectNoCredentials(gateway, report);
});

test('a guest out of processes is INCONCLUSIVE', async () => {
  const env = { ...envFor(await gatewayForTest()), TWIN_MAX_PROCESSES: '100' };
  const before = 'for n in $(seq 120); do sleep 600 & done; wait';
  const report = await reportOf(['replay', bug.capsule, '--before', before], { cwd: bug.repo, env });
  expect(report.verdict).toBe('inconclusive');
  expect(report.reason.message).toContain('limit on processes');
});

test('Ctrl-C ends only once the gateway has confirmed the stop', async () => {
  const gateway = await gatewayForTest();
  gateway.faults.ignoreDelete = 1;
  const running = twin(await bug.verifying(hanging), { cwd: bug.repo, env: envFor(gateway) });
  gateway.onOutput = (text) => text.includes('waiting now') && running.kill('SIGINT');
  expect((await running).exitCode).toBe(130);
  expect(gateway.sandboxes).toMatchObject([{ isAlive: false }]);
});

test('a stop that the gateway does not confirm is reported beside the verdict, and can be made up for', async () => {
  const gateway = await gatewayForTest();
  const options = { cwd: bug.repo, env: envFor(gateway) };
  Object.assign(gateway.faults, { ignoreDelete: 1, failLookup: 1 });
  const { outcome, steps, machineId } = await reportOf(await bug.verifying('exit 0'), options);
  expect(outcome).toBe('fixed');
  expect(steps.at(-1)).toMatchObject({ ok: false, title: expect.stringContaining('may still be running') });
  expect((await twin(['stop', machineId], options)).exitCode).toBe(0);
});

test('bisect needs one sandbox only', async () => {
  const gateway = await gatewayForTest();
  const cwd = await makeRepo({
    'check.sh': '[ "$(date +%z)" = +0000 ] || { echo "Error: wrong day"; exit 1; }\n',
  });
  const argv = ['sh', 'check.sh'];
  const [bad, good] = [await captureIn(cwd, { argv }), await captureIn(cwd, { argv, env: { TZ: 'UTC' } })];
  const report = await reportOf(['bisect', bad, '--good', good], { cwd, env: envFor(gateway) });
  expect(report).toMatchObject({ verdict: 'found', minimal: [{ bad: 'America/New_York' }] });
  expect(gateway.sandboxes).toHaveLength(1);
});

test('a kept machine is entered, shared and stopped from another computer', async () => {
  const gateway = await gatewayForTest();
  const here = envFor(gateway);
  const there = { ...here, TWIN_HOME: scratch() };
  const { machineId, kept } = await reportOf(['replay', bug.capsule, '--keep', '--attempts', '1'], {
    cwd: bug.repo,
    env: here,
  });
  expect(kept).toBe(true);

  const first = twinOnTerminal(['shell'], here);
  await first.see("you are in the reporter's environment");
  first.type('mark=$((6 * 7)); echo "# edited" >> lib.sh; echo "set$mark"\r');
  await first.see('set42');
  first.type('\x1d');
  await first.exited;
  const second = twinOnTerminal(['shell'], there);
  await second.see('set42');
  second.type('echo "still$mark"\r');
  await second.see('still42');
  second.type('\x1d');
  await second.exited;

  const earlier = await share(there);
  const { url, headers } = await share(there);
  expect(gateway.requests.at(-1).path).toMatch(/\/ports\/7681$/);
  expect(url).toMatch(/\?pt_token=\w+&token=\w+$/);
  const statusOf = async (...request) => (await fetch(...request)).status;
  const closing = { Connection: 'close' };
  expect(await statusOf(url, { headers: closing })).toBe(401);
  expect(await statusOf(url, { headers: { ...earlier.headers, ...closing } })).toBe(401);
  expect(await statusOf(url, { headers: { ...headers, ...closing } })).toBe(200);
  const socket = new WebSocket(url, 'twin-terminal', { headers });
  let screen = '';
  socket.on('message', (data) => {
    screen += data;
  });
  socket.on('open', () => {
    socket.send(JSON.stringify({ columns: 80, rows: 24 }));
    socket.send(Buffer.from('echo "web$mark"\r'));
  });
  await eventually(() => screen).toContain('web42');
  socket.terminate();
  expectNoCredentials(gateway, first.screen(), second.screen(), url);

  const { stdout } = await twin(['stop'], { env: there });
  expect(stdout).toContain(machineId);
  expect(readFileSync(/saved in (\S+)/.exec(stdout)[1], 'utf8')).toContain('+# edited');
  expect(gateway.living()).toEqual([]);
  // Its keeper finds it gone, and ends.
  await eventually(() => readdirSync(join(TWIN_HOME, 'machines'))).not.toContain(machineId);
});

test('a billed machine stops although an edit cannot be saved, and the stop fails', async () => {
  const gateway = await gatewayForTest();
  const options = { cwd: bug.repo, env: envFor(gateway), stdin: 'ignore' };
  await reportOf(['replay', bug.capsule, '--keep', '--attempts', '1'], options);
  await twin(['exec', '--', 'sh', '-c', 'echo "# edited" >> lib.sh; truncate -s 1G dump'], options);
  const { stdout, stderr, exitCode } = await twin(['stop'], options);
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining('is billed, so it was stopped')]);
  expect(stdout).toContain('"dump" would take the patch over 64 MB');
  expect(readFileSync(/saved in (\S+)/.exec(stdout)[1], 'utf8')).toContain('+# edited');
  expect(gateway.living()).toEqual([]);
});

async function share(env) {
  const { stdout: url, stderr, exitCode } = await twin(['shell', '--web'], { env });
  expect(exitCode, stderr).toBe(0);
  const [, password] = /^password {2}(\S+)$/m.exec(stderr);
  return { url, headers: { Authorization: `Basic ${btoa(`twin:${password}`)}` } };
}
