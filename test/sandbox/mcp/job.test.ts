import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buggy, captureIn, makeBugRepo, mended } from '../../support/bug.js';
import { call, callToEnd, httpClient, httpServer, stdioClient } from '../../support/mcp.js';
import { patchFor, scratch, writeFiles } from '../../support/twin.js';

test.each([
  ['stdio', (cwd) => stdioClient({ cwd })],
  [
    'HTTP',
    async (cwd) => httpClient(await httpServer({ cwd, args: ['--allow-capture'] }), { generation: 2 }),
  ],
])(
  'over %s, an agent captures a failure, replays it, and verifies a wrong fix and a true one',
  async (_, connect) => {
    const repo = await makeBugRepo();
    const wrongPatch = await patchFor(repo, { 'day.js': `// The day of the month.\n${buggy}` });
    const client = await connect(repo);
    const capture = {
      command: ['node', '--test'],
      env: ['TZ=America/New_York'],
      out: join(scratch(), 'capsule.json'),
    };
    const shared = {
      capsule: (await callToEnd(client, 'capture_environment', capture)).data.path,
      attempts: 1,
    };

    const replayed = await callToEnd(client, 'replay_capsule', { ...shared, waitSeconds: 0 });
    expect(replayed.data, replayed.text).toMatchObject({ status: 'done', verdict: 'reproduced' });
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
    writeFiles(repo, { 'day.js': mended });
    expect((await callToEnd(client, 'verify_fix', { ...shared, worktree: '.' })).data.outcome).toBe('fixed');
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
