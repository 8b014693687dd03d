import { createHmac } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeCapsule } from '../../../src/capture/index.js';
import { scratch, twin, writeFiles } from '../../support/twin.js';
import { captureIn, failing, pushedRepo, script } from './support.js';

const readCapsule = (folder) => JSON.parse(readFileSync(join(folder, 'twin-capsule.json'), 'utf8'));
const leavesMark = script('fs.writeFileSync("ran", "")');

test('runs the command from a subfolder with live output and input, and writes the capsule', async () => {
  const cwd = join(await pushedRepo({ 'lib/a.txt': 'a' }), 'lib');
  const argv = script(
    'console.log(fs.readFileSync(0, "utf8")); console.error("Error: no"); process.exitCode = 3',
  );
  const result = await twin(['capture', '--yes', '--', ...argv], {
    cwd,
    input: 'typed',
    env: { TZ: 'Asia/Tokyo' },
  });

  expect(result).toMatchObject({ exitCode: 0, stderr: expect.stringContaining('Error: no') });
  expect(result.stdout).toMatch(
    /^typed\n.*Command.*FAIL \(exit 3\) in \d+\.\ds.*System.*Toolchain.*Repository.*Environment.*Redaction.*public/s,
  );
  expect(result.stdout).toContain('Review it any time with: twin inspect twin-capsule.json');
  expect(readCapsule(cwd)).toMatchObject({
    origin: 'shell',
    command: {
      argv,
      cwd: 'lib',
      exitCode: 3,
      outcome: 'fail',
      terminal: false,
      failure: { signature: expect.stringMatching(/^exit3:[0-9a-f]{16}$/) },
    },
    os: { platform: process.platform, arch: process.arch },
    tools: { git: expect.stringMatching(/^\d+\.\d+/) },
    locale: { timeZone: 'Asia/Tokyo' },
  });
});

test('announces a passing run, and that nobody can replay a folder without git', async () => {
  const cwd = scratch();
  const { stdout, stderr } = await twin(['capture', '-y', 'node', '--version'], { cwd });
  expect(stdout).toContain('The command passed');
  expect(stderr).toMatch(/nobody else can replay.*--bundle/);
  expect(readCapsule(cwd)).toMatchObject({ repo: null, command: { outcome: 'pass', failure: null } });
});

test.each([
  [['--yes'], 2, /no command/],
  [['--', ...leavesMark], 2, /--yes/],
  [['-y', '--', 'twin-has-no-such-program'], 127, /command not found/],
  [['-y', '--', 'TZ=UTC', ...leavesMark], 127, /before twin/],
  [['-y', '-o', 'missing/a.json', '--', ...leavesMark], 2, /cannot write/],
  [['-y', '--include-file', 'missing', '--', ...leavesMark], 2, /no such file/],
  [['-y', '--include-env', 'A=1', '--', ...leavesMark], 2, /name of one variable/],
])('capture %j exits %i before anything runs', async (args, exitCode, message) => {
  const cwd = scratch();
  expect(await twin(['capture', ...args], { cwd })).toMatchObject({
    exitCode,
    stderr: expect.stringMatching(message),
  });
  expect(['ran', 'twin-capsule.json'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});

test('records values for the allowlist only, and hashes only with a salt', async () => {
  const env = {
    NODE_ENV: 'production',
    CI: undefined,
    NO_COLOR: '',
    PAGE_SIZE: '7',
    SHOP: 'north',
    SSH_TTY: 'x',
    npm_x: 'x',
  };
  const options = { env, includeEnv: ['PAGE_SIZE', 'UNSET'] };
  const [plain, salted] = await Promise.all([
    captureIn(scratch(), options),
    captureIn(scratch(), { ...options, salt: 'pepper' }),
  ]);
  const { NODE_ENV, CI, NO_COLOR, PAGE_SIZE, UNSET, SHOP } = plain.capsule.env;
  expect([NODE_ENV, CI, NO_COLOR, PAGE_SIZE, UNSET, SHOP]).toEqual([
    { state: 'set', value: 'production' },
    { state: 'absent' },
    { state: 'empty' },
    { state: 'set', value: '7' },
    { state: 'absent' },
    { state: 'set' },
  ]);
  expect(Object.keys(plain.capsule.env).filter((name) => /^(SSH_|npm_|HOME$|PWD$)/i.test(name))).toEqual([]);
  const hash = createHmac('sha256', 'pepper').update('north').digest('hex').slice(0, 32);
  expect(salted.capsule.env.SHOP).toEqual({ state: 'set', hash });
  expect([plain, salted].map(({ capsule }) => capsule.redaction.hashedValues)).toEqual([false, true]);
});

test('suggests --include-env for the variables that the source mentions, but not for secrets', async () => {
  const cwd = await pushedRepo({
    'a.js': 'env.PAGE_SIZE; env.SHOP_TOKEN; env.PATH; env.UNUSED_TOO',
    'README.md': 'UNUSED',
  });
  const { hints } = await captureIn(cwd, { env: { PAGE_SIZE: '7', SHOP_TOKEN: 'x', UNUSED: '1' } });
  expect(hints.join('\n').match(/--include-env \w+/g)).toEqual(['--include-env PAGE_SIZE']);
});

test('a call from a program replaces a capsule and no other file', async () => {
  const cwd = writeFiles(scratch(), { 'notes.json': '{"twin": 1}' });
  await expect(captureIn(cwd, { argv: leavesMark, out: 'notes.json' })).rejects.toThrow(/not a capsule/);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
  const { capsule } = await captureIn(cwd, { argv: failing });
  await expect(writeCapsule(join(cwd, 'notes.json'), capsule)).rejects.toThrow(/not a capsule/);
  await writeCapsule(join(cwd, 'twin-capsule.json'), capsule);
  await writeCapsule(join(cwd, 'twin-capsule.json'), { ...capsule, generator: 'again' });
  expect(readCapsule(cwd).generator).toBe('again');
});

test('the command line keeps a file that is no capsule, and fills an empty one', async () => {
  const cwd = writeFiles(scratch(), { 'notes.txt': 'my notes', 'twin-capsule.json': '' });
  const refused = await twin(['capture', '-y', '-o', 'notes.txt', '--', ...leavesMark], { cwd });
  expect(refused).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(/notes\.txt .*not a capsule/) });
  expect(readFileSync(join(cwd, 'notes.txt'), 'utf8')).toBe('my notes');
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
  for (const word of ['first', 'second']) {
    await twin(['capture', '-y', '--', ...failing, word], { cwd });
    expect(readCapsule(cwd).command.argv).toContain(word);
  }
});

test('the review shows every text that the capsule holds', async () => {
  const latin1 = (text) => Buffer.from(text, 'latin1');
  const cwd = await pushedRepo({ 'package.json': '{}', 'a.js': 'one\n', 'b.csv': latin1('thé\n') });
  const included = {
    'c.csv': latin1('crème\n'),
    'd.txt': Buffer.from('\ufeffwide text\n', 'utf16le'),
    'e.bin': Buffer.from('\0\0inside a binary\0'),
  };
  const installed = { 'node_modules/own/package.json': '{"name":"own","version":"1.2.3"}' };
  writeFiles(cwd, { 'a.js': 'two\n', 'b.csv': latin1('café\n'), ...included, ...installed });
  const options = Object.keys(included).flatMap((path) => ['--include-file', path]);
  await twin(['capture', '-y', ...options, '--', ...script('console.log(6 * 7); throw new Error("no")')], {
    cwd,
  });
  const { stdout } = await twin(['inspect', '--contents', 'twin-capsule.json'], { cwd });

  // twin's own words, and what the review spells in its own way.
  const reworded = ['origin', 'outcome', 'state', 'ecosystem', 'encoding', 'content', 'lockfileSha256'];
  const lines = [];
  JSON.stringify(readCapsule(cwd), (name, value) => {
    if (typeof value === 'string' && !reworded.includes(name)) lines.push(...value.split('\n'));
    return value;
  });
  const expected = [...lines, 'crème', 'wide text', 'inside a binary', 'own 1.2.3', '+café'];
  expect(expected.filter((line) => !stdout.includes(line.trim()))).toEqual([]);
});
