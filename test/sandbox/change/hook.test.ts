import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { breaking, makeShop, newTest, price, trueFix } from '../../support/change.js';
import { checkout, commitAll, scratch, twin, writeFiles } from '../../support/twin.js';

async function stop(cwd, isActive = false, options = {}) {
  const event = { session_id: 'one', hook_event_name: 'Stop', cwd, stop_hook_active: isActive };
  const { stdout, stderr, exitCode } = await twin(['hook'], { input: JSON.stringify(event), ...options });
  expect([exitCode, stderr]).toEqual([0, '']);
  return JSON.parse(stdout);
}
const block = (text) => ({ decision: 'block', reason: expect.stringContaining(text) });
const message = (text) => ({ systemMessage: expect.stringContaining(text) });

test('sends the agent back with the evidence until its fix is real', async () => {
  const repo = writeFiles(await makeShop(), newTest);
  const first = await stop(repo);
  expect(first).toEqual(block('STILL FAILING'));
  expect(first.reason).toContain('1998');
  writeFiles(repo, { 'price.js': price('floor').replace('=> Math', '=> euros === 19.99 ? 1999 : Math') });
  expect(await stop(repo, true)).toEqual(block('very input'));
  expect(await stop(writeFiles(repo, trueFix), true)).toEqual(message('FIXED'));
});

test('answers an unchanged tree with no machine, and never sends the agent back for it twice in a row', async () => {
  const repo = writeFiles(await makeShop(), breaking);
  const first = await stop(repo);
  expect(first).toEqual(block('label'));
  const noMachine = { env: { TWIN_BACKEND: 'none' } };
  expect(await stop(repo, true, noMachine)).toEqual(message('DIFFERENT FAILURE'));
  expect(await stop(repo, false, noMachine)).toEqual(first);
});

test('gives up after three times, and a commit hides nothing', async () => {
  const repo = await makeShop();
  const decisions = [];
  for (const turn of [0, 1, 2, 3]) {
    writeFiles(repo, { 'price.js': `${breaking['price.js']}// ${turn}\n` });
    if (turn === 1) await commitAll(repo);
    decisions.push((await stop(repo, turn > 0)).decision);
  }
  expect(decisions).toEqual(['block', 'block', 'block', undefined]);
});

test('lets the agent stop where there is nothing to prove, or twin cannot know', async () => {
  const repo = await makeShop();
  expect(await stop(repo)).toEqual({});
  expect(await stop(scratch())).toEqual({});
  expect(await stop(writeFiles(repo, { 'price.js': price('round') }))).toEqual({});
  writeFiles(repo, breaking);
  expect(await stop(repo, false, { env: { TWIN_BACKEND: 'none' } })).toEqual(message('could not check'));
});

test('a mistake in its set-up never exits 2, which would send the agent back', async () => {
  for (const [args, input] of [
    [[], 'not json'],
    [['--across'], '{}'],
  ]) {
    const { exitCode, stderr } = await twin(['hook', ...args], { input });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining('takes a stop event')]);
  }
});

test("the plugin has this package's version, and starts its commands", () => {
  const read = (path) => JSON.parse(readFileSync(join(checkout, path), 'utf8'));
  for (const client of ['claude', 'codex'])
    expect(read(`plugin/.${client}-plugin/plugin.json`).version).toBe(read('package.json').version);
  expect(read('plugin/hooks/hooks.json').hooks.Stop[0].hooks[0].command).toBe('twin hook');
  expect(read('plugin/.mcp.json').mcpServers.twin).toEqual({ command: 'twin', args: ['mcp'] });
});
