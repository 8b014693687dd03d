import { expect, test } from 'vitest';
import { normaliseEnv, recordEnv } from '../../../src/capture/environment.js';
import { nameSystem } from '../../../src/capture/host.js';
import { terminalCommand } from '../../../src/capture/run/terminal-command.js';
import { ecosystems } from '../../../src/ecosystems/index.js';
import { createRedactor } from '../../../src/redaction/index.js';
import { describeLocale } from '../../support/probes.js';
import { scratch, writeFiles } from '../../support/twin.js';

test.each([
  [
    {
      platform: 'linux',
      identity: 'NAME="Ubuntu"\nVERSION_ID="24.04"\nID=ubuntu\n',
      ldd: 'ldd (Ubuntu GLIBC 2.39-0ubuntu8.3) 2.39\nCopyright',
    },
    ['ubuntu', '24.04', 'glibc', '2.39'],
  ],
  [
    {
      platform: 'linux',
      identity: 'ID=alpine\nVERSION_ID=3.20.3\n',
      ldd: 'musl libc (x86_64)\nVersion 1.2.5\nDynamic Program Loader',
    },
    ['alpine', '3.20.3', 'musl', '1.2.5'],
  ],
  [{ platform: 'linux', identity: '' }, [null, null, null, null]],
])('names the system of %j', (facts, expected) => {
  expect(Object.values(nameSystem(facts))).toEqual(expected);
});

test('Windows variables are recorded in upper case, without login noise', () => {
  const env = normaliseEnv(
    { Path: 'C:\\bin', node_env: 'test', Page_Size: '7', USERNAME: 'ann', 'ProgramFiles(x86)': 'C:\\' },
    'win32',
  );
  const variables = recordEnv(env, { includeEnv: ['page_size'], platform: 'win32' }, createRedactor({ env }));
  expect(Object.entries(variables).filter(([, { state }]) => state === 'set')).toEqual([
    ['NODE_ENV', { state: 'set', value: 'test' }],
    ['PAGE_SIZE', { state: 'set', value: '7' }],
    ['PATH', { state: 'set' }],
  ]);
});

test("the zone and locale are the command's, not twin's", async () => {
  const env = { TZ: 'Pacific/Chatham', LANG: 'de_DE.UTF-8', LC_ALL: 'tr_TR.UTF-8' };
  expect(await describeLocale(env, 'darwin')).toEqual({ timeZone: 'Pacific/Chatham', locale: 'tr-TR' });
});

test('a Windows terminal starts a shim through cmd.exe, and its arguments stay text', () => {
  const launch = {
    program: 'C:\\Program Files\\npm.cmd',
    argv: ['npm', 'a&b', 'say "hi"', 'dir\\'],
    env: {},
  };
  expect(terminalCommand(launch, 'win32')).toEqual({
    file: 'cmd.exe',
    args: String.raw`/d /s /c "C:\Program^ Files\npm.cmd ^"a^&b^" ^"say^ \^"hi\^"^" ^"dir\\^""`,
  });
  expect(terminalCommand({ ...launch, program: 'C:\\node.exe' }, 'win32').file).toBe('C:\\node.exe');
});

test('asks only the tools that the project or the command uses', async () => {
  const root = writeFiles(scratch(), { Gemfile: '', 'lib/Makefile': 'check: a.o\n', 'lib/a.c': '' });
  const answers = {
    ruby: 'ruby 3.3.6 (2024-11-05 revision 75015d4c1f)',
    cc: 'cc (Ubuntu 13.2.0-23ubuntu4) 13.3.0',
    deno: 'deno 2.1.0',
    cmake: 'cmake version 3.25.1',
  };
  const host = {
    root,
    cwd: root,
    argv: ['sh', '-c', 'cd lib&&make.exe check'],
    env: {},
    run: async ([name]) => answers[name],
  };
  const probes = ecosystems.filter(({ name }) => ['c', 'ruby', 'deno'].includes(name));
  expect(await Promise.all(probes.map(({ probe }) => probe(host)))).toMatchObject([
    { tools: { gcc: '13.3.0' } },
    { runtimes: { ruby: '3.3.6' } },
    null,
  ]);
});
