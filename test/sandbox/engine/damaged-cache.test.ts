import { readdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { captureIn, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { patchFor, scratch, twin } from '../../support/twin.js';

let env: { TWIN_HOME: string };
let verify: () => Promise<unknown>;
beforeAll(async () => {
  const cwd = await makeBugRepo();
  const args = ['verify', await captureIn(cwd), '--patch', await patchFor(cwd, { 'day.js': mended })];
  env = { TWIN_HOME: scratch() };
  verify = async () => {
    const { outcome, reason } = await reportOf([...args, '--attempts', '1'], { cwd, env });
    return reason ?? outcome;
  };
  expect(await verify()).toBe('fixed');
});

test('a toolchain that was cut short is brought again', async () => {
  const supplies = join(env.TWIN_HOME, 'cache/supplies');
  const [node] = readdirSync(supplies).filter((name) => name.startsWith('node-'));
  truncateSync(join(supplies, node, 'bin/node'), 1_000_000);
  expect(await verify()).toBe('fixed');
});

test('prunes beside a verify take nothing that it needs', async () => {
  let isOver = false;
  const verdict = verify().finally(() => {
    isOver = true;
  });
  do expect((await twin(['cache', 'prune'], { env })).exitCode).toBe(0);
  while (!isOver);
  expect(await verdict).toBe('fixed');
});
