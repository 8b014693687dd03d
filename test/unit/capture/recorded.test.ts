import { describe, expect, test } from 'vitest';
import { recordEnv } from '../../../src/capture/environment.js';
import { nameSystem } from '../../../src/capture/host.js';
import { ecosystems } from '../../../src/ecosystems/index.js';
import { nameOnlyVariables } from '../../../src/ecosystems/variables.js';
import { compareRuns, readRun } from '../../../src/failure/index.js';
import { translateCommand } from '../../../src/lab/fidelity/command.js';
import { createRedactor } from '../../../src/redaction/index.js';
import { sampleCapsule } from '../../support/capsule.js';
import { facts, recordedEnv, systemOf } from '../../support/recorded.js';
import { scratch, writeFiles } from '../../support/twin.js';

test.each([
  ['darwin', '10.15'],
  ['win32', '10 Home'],
])('names the system of %s', (platform, distroVersion) => {
  const distro = systemOf(platform);
  const named = nameSystem({ platform, identity: facts.systems[distro].identity });
  expect(named).toEqual({ distro, distroVersion, libc: null, libcVersion: null });
});

test.each([
  ['darwin', ['GREP_OPTIONS']],
  ['win32', []],
])("the system's own variables on %s are no suspects, and none names the user", (platform, suspects) => {
  const env = recordedEnv(platform);
  const variables = recordEnv(env, { platform }, createRedactor({ env }));
  expect(nameOnlyVariables(variables)).toEqual(suspects);
  expect(variables.PATH).toEqual({ state: 'set' });
  expect(JSON.stringify(variables)).not.toMatch(/user\b|HOST|SERVER/);
});

test("Windows' short name of the home folder is hidden too", () => {
  const { home, text } = facts.paths.shortHome;
  expect(createRedactor({ env: {}, home }).text(text)).toMatch(/^~\/AppData\/Local\/Temp\//);
});

describe('versions', () => {
  function hostOf(platform, argv, files = {}) {
    const root = writeFiles(scratch(), files);
    const run = async ([program]) => {
      const text = facts.versions[systemOf(platform)][program.replace(/\.\w+$/, '')]?.text ?? null;
      return platform === 'win32' ? text?.replaceAll('\n', '\r\n') : text;
    };
    return { root, cwd: root, argv, env: { PATH: root }, platform, run };
  }

  test.each([
    ['darwin', 'go', 'go test', { go: '1.22.1' }],
    ['win32', 'go', 'go.exe test', { go: '1.16.3' }],
    ['win32', 'rust', 'cargo.exe test', { rustc: '1.39.0', cargo: '1.39.0' }],
    ['darwin', 'java', 'java Main.java', { java: '11.0.2' }],
    ['win32', 'java', 'java.exe Main.java', { java: '11.0.6' }],
    ['win32', 'java', 'mvn.cmd test', { java: '11.0.6', maven: '3.6.3' }],
    ['darwin', 'c', 'gcc a.c', { clang: '12.0.5' }],
    ['win32', 'c', 'clang.EXE a.c', { clang: '9.0.0' }],
    ['win32', 'ruby', 'ruby.exe a.rb', { ruby: '2.6.3' }],
    // A launcher may choose another JDK than the PATH's.
    ['darwin', 'java', 'mvn test', { java: '11.0.13', maven: '3.8.4' }],
  ])('%s, %s: %s', async (platform, name, line, expected) => {
    const { probe } = ecosystems.find((ecosystem) => ecosystem.name === name);
    const { runtimes, tools } = await probe(hostOf(platform, line.split(' '), { 'a.c': '' }));
    expect({ ...runtimes, ...tools }).toEqual(expected);
  });
});

test.each([
  ['node', ['node']],
  ['npm', ['npm']],
  ['yarn', ['yarn']],
  ['jest', ['/tmp/twin/repo/node_modules/.bin/jest']],
  ['python', ['python', '-Wa', 'psutil/tests/__main__.py']],
  ['homebrewNpm', ['npm']],
])('translates the command %s', (name, expected) => {
  const { platform, argv, root } = facts.commands[name];
  const capsule = sampleCapsule({ os: { platform }, command: { argv, root } });
  expect(translateCommand(capsule).argv).toEqual(expected);
});

describe("Windows' words for a system error", () => {
  const compare = (name, output) =>
    compareRuns({ exitCode: 1, output: facts.failures[name].text }, { exitCode: 1, output });
  const python = (line) =>
    `Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n${line}\n`;
  const rust = (error) =>
    `thread 'main' panicked at src/main.rs:1:2:\ncalled \`Result::unwrap()\` on an \`Err\` value: Os { ${error} }\n`;

  test.each([
    ['pythonMkdir', python("FileNotFoundError: [Errno 2] No such file or directory: 'lib/config'")],
    ['rustPanic', rust('code: 2, kind: NotFound, message: "No such file or directory"')],
  ])('%s is the same failure as on Linux', (name, output) => {
    expect(compare(name, output)).toBe('same-failure');
  });

  test.each([
    ['pythonMkdir', python("FileNotFoundError: [Errno 2] No such file or directory: 'lib/other'")],
    ['rustPanic', rust('code: 13, kind: PermissionDenied, message: "Permission denied"')],
  ])('%s still differs from another file or error', (name, output) => {
    expect(compare(name, output)).toBe('different-failure');
  });
});

test.each([
  ['vitest', 'No test suite found in file <root>/src/App.test.jsx'],
  ['pytest', "ModuleNotFoundError: No module named 'gain.result'"],
  ['cargoTest', 'error > tests > test_io_error'],
])("finds %s's failure in Windows' output, without the reporter's folders", (name, line) => {
  const { text, root } = facts.failures[name];
  const { keyLines } = readRun({ exitCode: 1, output: text.replaceAll('\n', '\r\n'), root });
  expect(keyLines).toContain(line);
  expect(keyLines.join()).not.toMatch(/\\|\b[a-z]:\//i);
});
