import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { spawn } from '@lydell/node-pty';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { translateCommand } from '../../../src/lab/fidelity/command.js';
import { describeLocale } from '../../support/probes.js';
import { facts } from '../../support/recorded.js';
import { scratch, twin, twinBin, writeFiles } from '../../support/twin.js';
import { captureIn, failing, script } from './support.js';

const PROMPT = 'Write twin-capsule.json? [y]es / [n]o / [v]iew full JSON:';
const patience = { timeout: 30_000 };
const waits = script('console.log("ready"); setTimeout(() => {}, 60_000)');

/** `twin capture` as a person sees it. */
function onTerminal(...args) {
  const cwd = scratch();
  const terminal = spawn(process.execPath, [twinBin, 'capture', ...args], { cwd, cols: 100, rows: 30 });
  let screen = '';
  terminal.onData((text) => {
    screen += text;
  });
  const path = join(cwd, 'twin-capsule.json');
  return {
    terminal,
    exitCode: new Promise((resolve) => terminal.onExit(({ exitCode }) => resolve(exitCode))),
    capsule: () => (existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : null),
    async sees(text) {
      await expect.poll(() => screen, patience).toContain(text);
      screen = screen.slice(screen.indexOf(text) + text.length);
    },
  };
}

test('the command gets a terminal with input and resizing, and the prompt shows the JSON and writes', async () => {
  const user = onTerminal(
    '--',
    'sh',
    '-c',
    'stty size; read name; until [ "$(stty size)" = "40 120" ]; do sleep 0.1; done; echo "Error: $name"; exit 4',
  );
  await user.sees('30 100');
  user.terminal.resize(120, 40);
  user.terminal.write('Ann\r');
  await user.sees(PROMPT);
  user.terminal.write('v\r');
  await user.sees('"twin": 1');
  await user.sees(PROMPT);
  user.terminal.write('y\r');
  expect(await user.exitCode).toBe(0);
  expect(user.capsule().command).toMatchObject({
    exitCode: 4,
    terminal: true,
    failure: { outputTail: expect.stringContaining('Error: Ann') },
  });
});

test('the last output of a command that exits at once is not lost', async () => {
  const user = onTerminal('-y', '--', 'sh', '-c', 'seq 30000; exit 1');
  expect(await user.exitCode).toBe(0);
  expect(user.capsule().command.failure.outputTail).toMatch(/\n29999\n30000\n?$/);
});

test.each([
  ['another answer', failing, PROMPT, '\r', 1],
  ['Ctrl-D', failing, PROMPT, '\x04', 1],
  ['Ctrl-C at the prompt', failing, PROMPT, '\x03', 130],
  ['Ctrl-C during the command', waits, 'ready', '\x03', 130],
])('%s writes nothing', async (_, argv, cue, keys, exitCode) => {
  const user = onTerminal('--', ...argv);
  await user.sees(cue);
  user.terminal.write(keys);
  expect(await user.exitCode).toBe(exitCode);
  expect(user.capsule()).toBeNull();
});

test('SIGINT without a terminal ends the command and exits 130', async () => {
  const cwd = scratch();
  const running = twin(['capture', '-y', '--', ...waits], { cwd });
  await once(running.stdout, 'data');
  running.kill('SIGINT');
  expect((await running).exitCode).toBe(130);
  expect(existsSync(join(cwd, 'twin-capsule.json'))).toBe(false);
});

test('records a signal by name, and lets the command open /dev/stderr', async () => {
  const { capsule } = await captureIn(scratch(), {
    argv: ['sh', '-c', 'echo boom >/dev/stderr; kill -TERM $$'],
  });
  expect(capsule.command).toMatchObject({ exitCode: null, signal: 'SIGTERM', outcome: 'fail' });
  expect(capsule.command.failure).toMatchObject({
    signature: expect.stringMatching(/^SIGTERM:/),
    outputTail: expect.stringMatching(/^boom\n?$/),
  });
});

test('does not wait for a server that the command leaves behind', async () => {
  const { capsule } = await captureIn(scratch(), { argv: ['sh', '-c', 'sleep 120 & echo $!; exit 1'] });
  expect(process.kill(Number(capsule.command.failure.outputTail))).toBe(true);
});

test('cancelling a call ends all that the command started', async () => {
  const cwd = scratch();
  const controller = new AbortController();
  const argv = [
    'sh',
    '-c',
    '(trap "touch ended; exit" TERM; touch started; sleep 120 & wait) & trap "wait; exit" TERM; wait',
  ];
  const running = captureIn(cwd, { argv, signal: controller.signal });
  await expect.poll(() => existsSync(join(cwd, 'started')), patience).toBe(true);
  controller.abort();
  await expect(running).rejects.toThrow(/interrupted/);
  expect(existsSync(join(cwd, 'ended'))).toBe(true);
});

test("a program that npx put on the PATH is found again on a machine, and npm's version is npm's own", async () => {
  const cwd = writeFiles(scratch(), {
    'package.json': '{}',
    'node_modules/.bin/check': '#!/bin/sh\nexit 1\n',
  });
  chmodSync(join(cwd, 'node_modules/.bin/check'), 0o755);
  const { capsule } = await captureIn(cwd, {
    argv: ['check', 'all'],
    env: { PATH: `${cwd}/node_modules/.bin:${process.env.PATH}` },
  });
  expect(translateCommand(capsule).argv).toEqual(['/tmp/twin/repo/node_modules/.bin/check', 'all']);
  expect(capsule.tools.npm).toBe((await execa('npm', ['--version'])).stdout);
});

test.each(Object.values(facts.zoneLinks))(
  "reads the zone from macOS's link to $target",
  async ({ target }) => {
    const link = join(scratch(), 'localtime');
    symlinkSync(target, link);
    expect((await describeLocale({ TZ: `:${link}` }, 'darwin')).timeZone).toBe('America/Denver');
  },
);

test('a package manager is asked for its version with Corepack offline', async () => {
  const cwd = writeFiles(scratch(), {
    'package.json': '{}',
    'node_modules/.modules.yaml': '',
    'bin/pnpm': '#!/bin/sh\ntest "$COREPACK_ENABLE_NETWORK" = 0 && echo 9.1.0\n',
  });
  chmodSync(join(cwd, 'bin/pnpm'), 0o755);
  const { capsule } = await captureIn(cwd, { env: { PATH: `${cwd}/bin:${process.env.PATH}` } });
  expect(capsule.tools.pnpm).toBe('9.1.0');
});
