import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { captureIn, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { callToEnd, stdioClient } from '../../support/mcp.js';
import { patchFor, scratch, twin } from '../../support/twin.js';

let cwd: string;
let capsule: string;
let patch: string;
beforeAll(async () => {
  cwd = await makeBugRepo();
  capsule = await captureIn(cwd);
  patch = await patchFor(cwd, { 'day.js': mended });
});

const titlesOf = async (env) => (await reportOf(['cache'], { env })).entries.map((entry) => entry.title);
const built = (report) =>
  report.steps.filter((step) => /^(setup|check-out)$/.test(step.id) && !step.cached).map((step) => step.id);

test('a changed input misses the cache, and an unchanged one does not', async () => {
  const verify = (...options) =>
    reportOf(['verify', capsule, '--patch', patch, '--attempts', '1', ...options], { cwd });
  expect(built(await verify('--setup', 'true'))).toEqual(['check-out', 'setup', 'setup']);
  expect(built(await verify('--setup', 'true'))).toEqual([]);
  expect(built(await verify('--setup', ': other'))).toEqual(['setup', 'setup']);
  expect((await verify('--setup', 'true', '--env', 'OTHER=1')).baseline.cached).toBe(false);
  const afresh = await verify('--setup', 'true', '--no-cache');
  expect([built(afresh), afresh.baseline.cached]).toEqual([['check-out', 'setup', 'setup'], false]);
});

test('past its limit the cache drops the least recently used, and prune spares what a machine uses', async () => {
  const env = { TWIN_HOME: scratch(), TWIN_MAX_CACHE_MB: '100000' };
  const replay = (name, limit, ...options) =>
    reportOf(
      [
        'replay',
        capsule,
        '--attempts',
        '1',
        '--setup',
        `head -c 8000000 /dev/urandom > ../${name}`,
        ...options,
      ],
      {
        cwd,
        env: { ...env, ...(limit && { TWIN_MAX_CACHE_MB: String(limit) }) },
      },
    );
  const setups = async () =>
    (await titlesOf(env)).flatMap((title) => /\.\.\/(\w+)/.exec(title)?.[1] ?? []).sort();
  await replay('first');
  await replay('second');
  await replay('first');
  const { totalBytes } = await reportOf(['cache'], { env });
  await replay('third', Math.ceil(totalBytes / 1024 ** 2) + 3);
  expect(await setups()).toEqual(['first', 'third']);

  const { runId } = await replay('third', undefined, '--keep');
  try {
    await twin(['exec', '--', 'sh', '-c', 'echo edited > day.js'], { env });
    expect((await twin(['cache', 'prune'], { env })).stdout).toMatch(/^Removed \d+ and freed/);
    expect(await setups()).toEqual(['third']);
    expect(
      (await twin(['exec', '--', 'node', '-p', "fs.statSync('../third').size"], { env })).stdout,
    ).toContain('8000000');
  } finally {
    await twin(['stop'], { env });
  }
  await twin(['cache', 'prune'], { env });
  expect(await titlesOf(env)).toEqual([]);
  const run = join(env.TWIN_HOME, 'runs', runId);
  expect(existsSync(run) && readdirSync(run).filter((name) => name.endsWith('.patch'))).toHaveLength(1);
  expect((await replay('first')).verdict).toBe('reproduced');
});

test('a server that starts machines as it did last time still judges each fix on its own layers', async () => {
  const client = await stdioClient({ cwd });
  const outcomeOf = async (files, args) => {
    const text = readFileSync(await patchFor(cwd, files), 'utf8');
    return (await callToEnd(client, 'verify_fix', { capsule, patch: text, attempts: 1, ...args })).data
      .outcome;
  };
  const fromSetup = { 'day.js': "module.exports = require('./built');\n", 'source.txt': mended };
  expect(await outcomeOf({ 'day.js': mended })).toBe('fixed');
  expect(await outcomeOf({ 'README.md': 'Other words.\n' })).toBe('still-failing');
  expect(await outcomeOf(fromSetup, { setup: 'cp source.txt built.js || true' })).toBe('fixed');
  expect(await outcomeOf(fromSetup)).toBe('different-failure');
});
