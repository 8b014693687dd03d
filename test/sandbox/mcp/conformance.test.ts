import { once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { cachedFolder } from '../../../src/support/cached-folder.js';
import { keyOf } from '../../../src/support/hash.js';
import { httpServer } from '../../support/mcp.js';
import { checkout, scratch, sharedHome, twinBin } from '../../support/twin.js';

// The scenarios that hold for any server of the 2025 revisions. The others need the suite's own tools.
const scenarios = [
  'server-initialize',
  'ping',
  'tools-list',
  'resources-list',
  'prompts-list',
  'dns-rebinding-protection',
];
let checkers = '';

// The two checkers bring 200 packages, which no install of twin should pay for.
beforeAll(async () => {
  vi.stubEnv('TWIN_HOME', sharedHome);
  const pinned = join(checkout, 'test/sandbox/mcp/fixtures/checkers');
  const name = `mcp-checkers-${keyOf(readFileSync(join(pinned, 'package-lock.json'), 'utf8'))}`;
  const { path } = await cachedFolder(name, async (cwd) => {
    cpSync(pinned, cwd, { recursive: true });
    await execa('npm', ['ci', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'], { cwd });
  });
  checkers = path;
});

function check(program, args) {
  const cwd = scratch();
  return execa(join(checkers, 'node_modules/.bin', program), args, {
    cwd,
    env: { HOME: cwd },
    all: true,
    reject: false,
  });
}

/** The suite cannot send a token, so this adds it and passes all else on, Host and Origin included. */
async function withToken({ url, token }) {
  const relay = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const forwarded = request(url, { method: incoming.method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  return `http://127.0.0.1:${relay.address().port}/mcp`;
}

test('the conformance scenarios pass', async () => {
  const url = await withToken(await httpServer());
  for (const scenario of scenarios) {
    const { exitCode, all } = await check('conformance', ['server', '--url', url, '--scenario', scenario]);
    expect(all, scenario).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
    expect(exitCode).toBe(0);
  }
});

test("Inspector's strict check has nothing to say about the schemas", async () => {
  const args = ['--cli', process.execPath, twinBin, 'mcp', '--method', 'tools/list', '--strict'];
  const { exitCode, stdout, stderr } = await check('mcp-inspector', args);
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: '' });
  expect(JSON.parse(stdout).tools.map(({ name }) => name)).toContain('verify_fix');
});
