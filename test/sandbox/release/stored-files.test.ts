import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { reportOf } from '../../support/bug.js';
import { call, stdioClient } from '../../support/mcp.js';
import { scratch, twin, writeFiles } from '../../support/twin.js';

// All written by twin 0.1.0, but for the registry's address. One machine stopped when idle, and the other's host went down.
const released = join(import.meta.dirname, 'fixtures/0.1.0');
const fixture = join(released, 'home');

function releasedHome() {
  const home = scratch();
  cpSync(fixture, home, { recursive: true });
  return home;
}

test('a capsule of twin 0.1.0 gets its verdict, under a twin.json of that release', async () => {
  const cwd = writeFiles(scratch(), { 'twin.json': '{ "before": "true", "also": "node --test" }' });
  const fix = ['--patch', join(released, 'fix.patch'), '--attempts', '1'];
  const report = await reportOf(['verify', join(released, 'capsule.json'), ...fix], { cwd });
  expect(report).toMatchObject({ outcome: 'fixed', expected: { signature: 'exit1:8551d08904ed3d84' } });
  expect(report.notes.join()).toContain('Taken from twin.json');
});

test('the run records of twin 0.1.0 open whole', async () => {
  const client = await stdioClient({ env: { TWIN_HOME: releasedHome() } });
  for (const runId of ['20412a7f', '45b583ff', '8ea16b52', 'b59eb35d']) {
    const { report } = JSON.parse(readFileSync(join(fixture, 'runs', runId, 'run.json'), 'utf8'));
    expect((await call(client, 'get_run', { runId })).data).toMatchObject({ status: 'done', ...report });
  }
});

test('the machine records and saved edits of twin 0.1.0 still open', async () => {
  const home = releasedHome();
  const patch = 'runs/e74c9c31/edits-7709c146.patch';
  const { stdout, stderr } = await twin(['list'], { env: { TWIN_HOME: home } });
  expect(stdout).toBe('No twin machines running.');
  expect(stderr).toMatch(/^Machine 0201d256 stopped when idle\. .* saved in \S+\/edits-0201d256\.patch$/m);
  expect(stderr).toContain(`The edits of 7709c146 are saved in ${join(home, patch)}`);
  expect(readFileSync(join(home, patch))).toEqual(readFileSync(join(fixture, patch)));
});
