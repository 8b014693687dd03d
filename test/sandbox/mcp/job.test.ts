import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { buggy, captureIn, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { call, callToEnd, httpClient, httpServer, stdioClient } from '../../support/mcp.js';
import { commitAll, patchFor, scratch, twin, writeFiles } from '../../support/twin.js';

/** A home of its own, since these tests list and stop every machine in it. */
function ownHome() {
  const env = { TWIN_HOME: scratch() };
  onTestFinished(() => twin(['stop'], { env }));
  return env;
}

test.each([
  ['stdio', (cwd, env) => stdioClient({ cwd, env })],
  [
    'HTTP',
    async (cwd, env) =>
      httpClient(await httpServer({ cwd, env, args: ['--allow-capture'] }), { generation: 2 }),
  ],
])(
  'over %s, an agent captures a failure, keeps a machine, edits there, verifies the edits and stops it',
  async (_, connect) => {
    const repo = await makeBugRepo();
    const wrongPatch = await patchFor(repo, { 'day.js': `// The day of the month.\n${buggy}` });
    const client = await connect(repo, ownHome());
    const capture = {
      command: ['node', '--test'],
      env: ['TZ=America/New_York'],
      out: join(scratch(), 'capsule.json'),
    };
    const shared = {
      capsule: (await callToEnd(client, 'capture_environment', capture)).data.path,
      attempts: 1,
    };

    const replayed = await callToEnd(client, 'replay_capsule', { ...shared, keep: true, waitSeconds: 0 });
    expect(replayed.data, replayed.text).toMatchObject({ status: 'done', verdict: 'reproduced', kept: true });
    const [log, report] = await Promise.all(
      replayed.links.map(async (uri) => (await client.readResource({ uri })).contents[0].text),
    );
    expect(log).toContain('midnight');
    expect(replayed.data).toMatchObject(JSON.parse(report));

    const wrong = await callToEnd(client, 'verify_fix', {
      ...shared,
      patch: readFileSync(wrongPatch, 'utf8'),
    });
    expect(wrong).toMatchObject({ isError: false, data: { outcome: 'still-failing' } });
    expect(wrong.text).toMatch(/^Verdict: STILL FAILING[\s\S]*midnight[\s\S]*Next: /);

    const machine = replayed.data.machineId;
    const run = async (command) => (await callToEnd(client, 'run_command', { machine, command })).data;
    expect((await call(client, 'list_machines', {})).data.machines).toMatchObject([
      { id: machine, state: 'kept' },
    ]);
    const { rerun, ...shell } = (await call(client, 'open_shell', {})).data;
    expect(shell).toMatchObject({
      machineId: machine,
      cwd: '/tmp/twin/repo',
      attach: `twin shell ${machine}`,
    });
    expect(await run(rerun)).toMatchObject({ exitCode: 1, isCapturedFailure: true });
    expect(await run('echo $TZ; exit 1')).toMatchObject({
      output: 'America/New_York\n',
      isCapturedFailure: false,
    });

    // A hand-written package makes the command pass on the machine, and nowhere else.
    await call(client, 'write_file', { machine, path: 'node_modules/day/index.js', content: mended });
    expect(await call(client, 'verify_fix', { machine })).toMatchObject({
      isError: true,
      text: expect.stringMatching(/no edits to verify.*installed packages/),
    });
    await call(client, 'write_file', {
      machine,
      path: 'day.js',
      content: "module.exports = require('day');\n",
    });
    expect(await run(rerun)).toMatchObject({ exitCode: 0, isCapturedFailure: false });
    expect((await callToEnd(client, 'verify_fix', { machine })).data.outcome).toBe('different-failure');

    await call(client, 'write_file', { machine, path: 'day.js', content: mended });
    const fixed = await callToEnd(client, 'verify_fix', { machine, capsule: shared.capsule, waitSeconds: 0 });
    expect(fixed.data, fixed.text).toMatchObject({ outcome: 'fixed', attempts: [{ outcome: 'pass' }] });
    expect(fixed.data.patch).toBe(readFileSync(await patchFor(repo, { 'day.js': mended }), 'utf8'));
    expect(fixed.text).toContain(`+${mended}`);

    writeFiles(repo, { 'day.js': mended });
    expect((await callToEnd(client, 'verify_fix', { ...shared, worktree: '.' })).data.outcome).toBe('fixed');

    const stopped = await call(client, 'stop_machines', { machine });
    const [{ path, patchUri }] = stopped.data.savedEdits;
    expect(stopped).toMatchObject({ data: { stopped: [machine] }, text: expect.stringContaining(path) });
    expect((await client.readResource({ uri: patchUri })).contents[0].text).toBe(fixed.data.patch);
    expect((await call(client, 'run_command', { machine, command: 'true' })).text).toContain(path);
  },
);

test('the same verify joins the running one, but not once the worktree has changed', async () => {
  const repo = await makeBugRepo();
  const client = await stdioClient({ cwd: repo });
  const args = { capsule: await captureIn(repo), worktree: '.', before: 'sleep 600', waitSeconds: 0 };
  const start = async () => (await call(client, 'verify_fix', args)).data.runId;
  const [first, again] = await Promise.all([start(), start()]);
  writeFiles(repo, { 'day.js': mended });
  const edited = await start();
  expect([again === first, edited === first]).toEqual([true, false]);
  for (const runId of [first, edited])
    expect((await callToEnd(client, 'get_run', { runId, cancel: true })).data.status).toBe('cancelled');
});

test("by default an HTTP client gets verdicts on what it brings, and nothing of the server's clone", async () => {
  const repo = await makeBugRepo();
  const truePatch = await patchFor(repo, { 'day.js': mended });
  const client = await httpClient(await httpServer({ cwd: repo }));
  const ofTheClone = await callToEnd(client, 'replay_capsule', {
    capsule: readFileSync(await captureIn(repo), 'utf8'),
  });
  expect(ofTheClone.text).toContain('was not found');

  const bundle = await captureIn(repo, { options: ['--bundle'] });
  const args = { capsule: readFileSync(bundle, 'utf8'), patch: readFileSync(truePatch, 'utf8'), attempts: 1 };
  const { data, text } = await callToEnd(client, 'verify_fix', args);
  expect(data?.outcome, text).toBe('fixed');
});

test('a machine kept from the command line: its tree, its limits, and what an HTTP client may do with it', async () => {
  const env = ownHome();
  const cwd = await makeBugRepo();
  const capsule = await captureIn(cwd);
  const withDiff = await captureIn(writeFiles(cwd, { 'README.md': 'Changed by the reporter.\n' }));
  const ref = await commitAll(writeFiles(cwd, { 'day.js': `// Moved on.\n${buggy}` }));
  const keep = async (file, ...options) =>
    (await reportOf(['replay', file, '--keep', '--attempts', '1', '--ref', ref, ...options], { cwd, env }))
      .machineId;
  const [machine, other, client, remote] = await Promise.all([
    keep(capsule),
    keep(withDiff, '--allow-host', 'db.example'),
    stdioClient({ env }),
    httpServer({ cwd, env }).then(httpClient),
  ]);
  const refusal = async (who, name, args) => {
    const { isError, text } = await callToEnd(who, name, args);
    expect(isError, text).toBe(true);
    return text;
  };

  const command = 'sed -i s/getDate/getUTCDate/ day.js; seq 5000 | tee numbers';
  const long = await callToEnd(remote, 'run_command', { machine, command });
  expect(long.data).toMatchObject({
    exitCode: 0,
    truncated: true,
    output: expect.stringMatching(/^1\n.*\n5000\n$/s),
  });
  expect((await remote.readResource({ uri: long.data.logUri })).contents[0].text).toContain('\n2500\n');
  const slow = (args) => call(remote, 'run_command', { machine, command: 'sleep 600', ...args });
  expect((await slow({ timeoutSeconds: 0.1, waitSeconds: 600 })).data.timedOut).toBe(true);
  const { runId } = (await slow({ waitSeconds: 0 })).data;
  expect((await callToEnd(remote, 'get_run', { runId, cancel: true })).data.status).toBe('cancelled');

  const { data, text } = await callToEnd(client, 'verify_fix', { machine });
  expect(data, text).toMatchObject({ outcome: 'fixed', commit: ref });
  expect(data.patch).toBeUndefined();
  expect((await client.readResource({ uri: data.patchUri })).contents[0].text).toContain('+5000\n');
  expect(await refusal(client, 'verify_fix', { machine, capsule: withDiff })).toContain('another capsule');
  await call(client, 'write_file', { machine: other, path: 'day.js', content: mended });
  expect(await refusal(client, 'verify_fix', { machine: other })).toContain(`base "${ref}"`);

  expect((await callToEnd(remote, 'verify_fix', { machine })).text).toContain('was not found');
  expect(await refusal(remote, 'run_command', { machine: other, command: 'true' })).toContain(
    '--allow-private',
  );
  const tunnel = { machine, web: true, publicUrl: 'https://tunnel.example' };
  expect(await refusal(remote, 'open_shell', tunnel)).toContain('--allow-private');
  const { url, user, password } = (await call(remote, 'open_shell', { machine, web: true })).data;
  expect(new URL(url).hostname).toBe('127.0.0.1');
  expect(
    (await fetch(url, { headers: { Authorization: `Basic ${btoa(`${user}:${password}`)}` } })).status,
  ).toBe(200);
});
