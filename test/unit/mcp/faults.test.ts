import { expect, test } from 'vitest';
import { call, callToEnd, heldCommand, stdioClient } from '../../support/mcp.js';
import { makeRepo, scratch, writeFiles } from '../../support/twin.js';

// Gives the server a bug: a stream of the command named `faulty` fails with nobody listening.
const bug = `const { ChildProcess } = require('node:child_process');
const { spawn } = ChildProcess.prototype;
ChildProcess.prototype.spawn = function (options) {
  if (options.args.includes('faulty')) new (require('node:stream').PassThrough)().destroy(new Error('nobody listens'));
  return spawn.call(this, options);
};`;

test("an error that nothing handles fails its own run, and neither the server nor another client's run", async () => {
  const preload = `${writeFiles(scratch(), { 'bug.cjs': bug })}/bug.cjs`;
  const client = await stdioClient({
    cwd: await makeRepo({ 'a.js': '' }),
    args: ['--max-runs', '2'],
    env: { TWIN_HOME: scratch(), NODE_OPTIONS: `--require ${preload}` },
  });
  const [sound, faulty] = [heldCommand(), heldCommand()];
  const { data } = await call(client, 'capture_environment', { command: sound.command, waitSeconds: 0 });
  await sound.started();
  expect(
    await callToEnd(client, 'capture_environment', { command: [...faulty.command, 'faulty'] }),
  ).toMatchObject({
    isError: true,
    text: expect.stringContaining('twin failed unexpectedly: nobody listens'),
  });
  sound.release();
  expect((await callToEnd(client, 'get_run', { runId: data.runId })).data.status).toBe('done');
});
