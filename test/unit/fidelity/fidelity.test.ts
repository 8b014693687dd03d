import { describe, expect, test } from 'vitest';
import { capturedEnv } from '../../../src/factors/captured-env.js';
import { setupFor } from '../../../src/factors/index.js';
import { cluesFor } from '../../../src/lab/clues.js';
import { translateCommand } from '../../../src/lab/fidelity/command.js';
import { gapsIn } from '../../../src/lab/fidelity/gaps.js';
import { recorded, sampleCapsule } from '../../support/capsule.js';

const roots = { linux: '/app', darwin: '~/My Code/shop', win32: '~\\code\\shop' };
const from = (platform, { argv = ['x'], ...changes }) =>
  sampleCapsule({ os: { platform }, command: { argv, root: roots[platform] }, ...changes });

describe('translateCommand', () => {
  test.each([
    ['win32', ['npm.cmd', 'test', '--', 'test\\a.test.js'], ['npm', 'test', '--', 'test/a.test.js']],
    [
      'win32',
      ['C:\\Program Files\\nodejs\\NODE.EXE', '~\\Code\\shop\\a.js'],
      ['node', '/tmp/twin/repo/a.js'],
    ],
    [
      'win32',
      ['.\\node_modules\\.bin\\jest.cmd', '-t', 'a\\d', 'b\\.test'],
      ['./node_modules/.bin/jest', '-t', 'a\\d', 'b\\.test'],
    ],
    ['win32', ['.venv\\Scripts\\python.exe', '-c', 'print(1)\\n'], ['python', '-c', 'print(1)\\n']],
    [
      'win32',
      ['py', '-3.12', '-m', 'pytest', 'tests\\test_a.py::test_b'],
      ['python', '-m', 'pytest', 'tests/test_a.py::test_b'],
    ],
    ['win32', ['tsc.cmd', '-p', 'web\\tsconfig.json'], ['tsc', '-p', 'web/tsconfig.json']],
    ['win32', ['pnpm', '-C', 'apps\\web', 'test'], ['pnpm', '-C', 'apps/web', 'test']],
    ['win32', ['java', '-cp', 'out;lib\\*', 'Main'], ['java', '-cp', 'out:lib/*', 'Main']],
    [
      'win32',
      ['node', '--import', 'file:///~/code/shop/setup.mjs'],
      ['node', '--import', 'file:///tmp/twin/repo/setup.mjs'],
    ],
    ['linux', ['corepack', 'pnpm@9.1.0', 'test'], ['pnpm', 'test']],
    ['win32', ['gradlew.bat', 'test'], ['./gradlew', 'test']],
    ['win32', ['cmd', '/c', 'npm.cmd', 'test'], ['npm', 'test']],
    ['win32', ['cmd.exe', '/d', '/s', '/c', '"npx jest -t "two words""'], ['npx', 'jest', '-t', 'two words']],
    ['win32', ['powershell', '-NoProfile', '-Command', 'npm test'], ['npm', 'test']],
    [
      'win32',
      ['cmd', '/c', 'set MODE=a b&& node.exe lib\\a.js %MODE% >NUL 2>&1'],
      ['sh', '-c', `export 'MODE=a b' && node lib/a.js "\${MODE}" > /dev/null 2>&1`],
    ],
    [
      'darwin',
      ['~/.nvm/versions/node/v20.1.0/bin/node', '--config=~/My Code/shop/a.js'],
      ['node', '--config=/tmp/twin/repo/a.js'],
    ],
    ['darwin', ['~/My Code/shop/.venv/bin/pytest'], ['pytest']],
    ['darwin', ['~/My Code/shop/node_modules/.bin/jest'], ['/tmp/twin/repo/node_modules/.bin/jest']],
    ['linux', ['/usr/bin/node', '/usr/lib/node_modules/npm/bin/npm-cli.js', 'test'], ['npm', 'test']],
    [
      'linux',
      ['/bin/sh', '-c', 'cd /app/lib && cat /app/a /apple src/app'],
      ['/bin/sh', '-c', 'cd /tmp/twin/repo/lib && cat /tmp/twin/repo/a /apple src/app'],
    ],
  ])('%s: %j', (platform, argv, expected) => {
    expect(translateCommand(from(platform, { argv }))).toEqual({
      argv: expected,
      notes: [expect.stringContaining('runs here as')],
    });
  });

  test('leaves a portable command alone', () => {
    const argv = ['./scripts/test.cmd', 'a\\b', '~5', '/api/users'];
    expect(translateCommand(from('linux', { argv }))).toEqual({ argv, notes: [] });
  });

  test("finds the project's folder in a capsule that does not record it", () => {
    const capsule = sampleCapsule({ command: { argv: ['node', '~/src/shop/test/a.js'] } });
    expect(translateCommand(capsule).argv).toEqual(['node', '/tmp/twin/repo/test/a.js']);
  });
});

describe('capturedEnv', () => {
  test("gives values only, never the reporter's PATH or HOME, and lets the user override", () => {
    const env = {
      ...recorded({ TZ: 'UTC', LANG: 'C', PATH: '/x', HOME: '/x' }),
      CI: { state: 'absent' },
      NO_COLOR: { state: 'empty' },
      SHOP: { state: 'set' },
    };
    expect(capturedEnv(from('linux', { env }), { TZ: 'Asia/Tokyo' })).toEqual({
      env: { TZ: 'Asia/Tokyo', LANG: 'C', NO_COLOR: '' },
      notes: [expect.stringContaining('its own PATH, HOME')],
    });
  });

  test('leaves a secret unset, and says how to supply it', () => {
    const capsule = from('linux', {
      env: recorded({ KEY: '<redacted:env>', URL: 'db://a:<redacted:url>@host' }),
    });
    expect(capturedEnv(capsule, {})).toEqual({
      env: { URL: 'db://a:<redacted:url>@host' },
      notes: [expect.stringMatching(/KEY, URL.*--env/)],
    });
    expect(capturedEnv(capsule, { KEY: 'a', URL: 'b' }).notes).toEqual([]);
  });

  test('maps Windows paths, drops an editor’s preload, and derives LANG', () => {
    const env = recorded({
      PYTHONPATH: '~\\code\\shop\\src;lib\\x',
      NODE_OPTIONS: '--require "C:/VS Code/boot.js" -r ~\\code\\shop\\.pnp.cjs',
    });
    expect(capturedEnv(from('win32', { env, locale: { locale: 'zh-Hans' } }), {}).env).toEqual({
      PYTHONPATH: '/tmp/twin/repo/src:lib/x',
      NODE_OPTIONS: '-r /tmp/twin/repo/.pnp.cjs',
      LANG: 'zh_CN.UTF-8',
    });
  });

  test('asks for the OS locales that the reporter had', () => {
    const env = {
      LANG: 'de_DE.UTF-8',
      LC_TIME: 'tr_TR.UTF-8',
      LC_ALL: '',
      LC_CTYPE: 'C.UTF-8',
      LC_NAME: '../x',
    };
    expect(setupFor({ env, missingLocales: ['tr_TR.UTF-8'] }, '/', []).locales).toEqual(['de_DE.UTF-8']);
  });
});

describe('gaps', () => {
  async function notesFor(changes, { source = '', paths = [], supplied = [] } = {}) {
    const options = { env: Object.fromEntries(supplied.map((name) => [name, 'given'])) };
    const clues = await cluesFor({ options }, sampleCapsule(changes));
    const gaps = gapsIn(
      { ...clues, paths, mentions: new Set(source.split(' ')) },
      { arch: 'x64', description: 'Debian 12' },
    );
    return gaps.flatMap(({ note }) => note ?? []);
  }

  test('has nothing to say of a capsule that it can copy', async () => {
    const env = { PATH: { state: 'set' }, PAGE_SIZE: { state: 'set' } };
    expect(
      await notesFor({ env, runtimes: { ruby: '3.4.0' } }, { supplied: ['PAGE_SIZE'], source: 'PATH' }),
    ).toEqual([]);
  });

  test('puts what the output shows first, and what the source mentions before the rest', async () => {
    const notes = await notesFor(
      {
        origin: 'mcp',
        os: { platform: 'darwin', arch: 'arm64' },
        env: { ALPHA: { state: 'set' }, PAGE_SIZE: { state: 'set' } },
        repo: { untracked: ['notes.txt', 'test/new.test.js'] },
        command: { terminal: true, failure: { outputTail: 'FAIL test/new.test.js' } },
      },
      { source: 'PAGE_SIZE filter=lfs', paths: ['.gitattributes', 'compose.yaml'] },
    );
    const expected = [
      /test\/new\.test\.js, notes\.txt/,
      /mentions PAGE_SIZE, which/,
      /macOS/,
      /LFS/,
      /case-insensitive/,
      /arm64/,
      /service \(compose\.yaml\)/,
      /MCP/,
      /terminal/,
    ];
    expect(notes).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
  });

  test('names another language and musl', async () => {
    const notes = await notesFor({ command: { argv: ['bundle', 'exec', 'rspec'] }, os: { libc: 'musl' } });
    expect(notes).toEqual([expect.stringContaining('Ruby'), expect.stringContaining('musl')]);
  });
});
