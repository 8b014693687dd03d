import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { execa } from 'execa';
import semver from 'semver';
import { expect } from 'vitest';
import { configuredRegistries } from '../../src/ecosystems/registries.js';
import { providerOf } from '../../src/ecosystems/toolchains.js';
import { commitAll, git, scratch, twin, twinEnv } from './twin.js';

// A case is a folder with case.json, repo/, fix.patch and wrong.patch; docs/ecosystems/node.md lists the keys.
const RUNTIMES = ['node', 'bun', 'python', 'go', 'rustc', 'java'];
const NETWORK_SETTINGS = /proxy$|_ca_|ca_?(?:bundle|info|certs)|cert|^npm_config_registry$|^pip_|^uv_/i;

/** The variables by which this machine reaches its registries. */
export const networkSettings = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => NETWORK_SETTINGS.test(name)),
);

export const readCase = (folder) => JSON.parse(readFileSync(join(folder, 'case.json'), 'utf8'));

/** The cases under a folder that use one of these runtimes, as `[name, folder]`. */
export const casesUsing = (parent, ...runtimes) =>
  readdirSync(parent)
    .map((name) => [name, join(parent, name)])
    .filter(([, folder]) => existsSync(join(folder, 'case.json')))
    .filter(([, folder]) => runtimes.some((runtime) => runtime in readCase(folder).bad));

const askHost = async (script) => (await execa('sh', ['-c', script], { reject: false })).stdout;

/** Toolchains for the host, by name and version, as `{ PATH, ...variables }`. */
export async function hostToolchains(versions) {
  Object.assign(process.env, twinEnv);
  const system = { arch: process.arch, runsHostPrograms: true };
  const context = { system, registries: await configuredRegistries(), askSystem: askHost };
  const toolchains = await Promise.all(
    Object.entries(versions).map(async ([name, version]) =>
      (await providerOf(name)).provide(name, version, context),
    ),
  );
  const layers = toolchains.flatMap((toolchain) => toolchain.layers);
  const onHost = (value) => {
    const layer = layers.find(({ guestPath }) => `${value}/`.startsWith(`${guestPath}/`));
    return layer ? join(layer.hostPath, relative(layer.guestPath, value)) : value;
  };
  const variables = toolchains.flatMap((toolchain) => Object.entries(toolchain.env));
  return {
    ...Object.fromEntries(variables.map(([name, value]) => [name, onHost(value)])),
    PATH: [...toolchains.flatMap((toolchain) => toolchain.path.map(onHost)), process.env.PATH].join(':'),
  };
}

/**
 * Sets a case up as its reporter had it, and captures the failing side; with `good`, the passing side too.
 * `toolchains(versions)` stands in for `hostToolchains` where twin's own folders do not run on the host.
 */
export async function stageCase(folder, { good = false, toolchains = hostToolchains } = {}) {
  const spec = readCase(folder);
  const [repo, home, out] = [scratch(), scratch(), scratch()];
  const bare = async (side) => ({ ...(await toolchains(versionsOf(spec, side))), HOME: home });
  const prepare = async (commands, side) => {
    const env = { ...networkSettings, ...(await bare(side)) };
    for (const command of commands) await execa('sh', ['-ec', command], { cwd: repo, env, extendEnv: false });
  };
  const capture = async (side, name) => {
    const file = join(out, name);
    const env = { ...(await bare(side)), ...side.env, ...(await buildLocales(spec.osLocales)) };
    const included = Object.keys(side.env).filter((variable) => spec.minimalCause?.includes(variable));
    const args = [
      'capture',
      '--yes',
      '-o',
      file,
      ...included.flatMap((variable) => ['--include-env', variable]),
    ];
    const result = await twin([...args, '--', ...spec.command], {
      cwd: join(repo, spec.cwd),
      env: { ...env, ...(await clockAt(side.clock)) },
      extendEnv: false,
      all: true,
    });
    expect(result.exitCode, result.all).toBe(0);
    return file;
  };

  cpSync(join(folder, 'repo'), repo, { recursive: true });
  await git(repo, 'init', '-q', '-b', 'main');
  await prepare(spec.setup, spec.good ?? spec.bad);
  await commitAll(repo, 'Start');
  const goodCapsule = good ? await capture(spec.good, 'good.json') : undefined;
  // Go would answer the second run from its cache, which ignores TZ.
  if (good && spec.bad.go) await prepare(['go clean -testcache'], spec.bad);
  await prepare(spec.drift, spec.bad);
  const capsule = await capture(spec.bad, 'bad.json');
  const { failure } = JSON.parse(readFileSync(capsule, 'utf8')).command;
  expect(failure?.outputTail ?? 'the command passed').toContain(spec.failureContains);
  return { spec, repo, capsule, goodCapsule, patch: (name) => join(folder, `${name}.patch`) };
}

/** The same staged case with an edited capsule. */
export function withCapsule(staged, edit) {
  const data = JSON.parse(readFileSync(staged.capsule, 'utf8'));
  edit(data);
  const capsule = join(scratch(), 'capsule.json');
  writeFileSync(capsule, JSON.stringify(data));
  return { ...staged, capsule };
}

/** The JSON report of a command on a staged case. */
export async function reportOn({ repo, capsule }, command, ...args) {
  const { stdout, stderr } = await twin([command, capsule, '--json', '--attempts', '1', ...args], {
    cwd: repo,
  });
  expect(stdout, stderr).not.toBe('');
  return JSON.parse(stdout);
}

/** The case is reproduced, its fix.patch is FIXED, and its wrong.patch is STILL FAILING. */
export async function expectVerdicts(staged) {
  const replayed = await reportOn(staged, 'replay');
  expect(replayed.verdict, JSON.stringify(replayed, null, 1)).toBe('reproduced');
  const claim = staged.spec.testAtFault ? ['--test-at-fault'] : [];
  const fixed = await reportOn(staged, 'verify', '--patch', staged.patch('fix'), ...claim);
  expect(fixed.outcome, JSON.stringify(fixed, null, 1)).toBe('fixed');
  const wrong = await reportOn(staged, 'verify', '--patch', staged.patch('wrong'));
  expect(wrong.outcome, JSON.stringify(wrong, null, 1)).toBe('still-failing');
  return { replayed, fixed, wrong };
}

function versionsOf(spec, side) {
  const runtimes = Object.fromEntries(
    RUNTIMES.filter((name) => side[name]).map((name) => [name, side[name]]),
  );
  const npm = side.node && { npm: semver.major(side.node) < 20 ? '8.19.4' : '10.9.2' };
  return { ...runtimes, ...npm, ...spec.tools, ...side.tools };
}

export async function buildLocales(names = []) {
  if (names.length === 0) return {};
  const folder = scratch();
  for (const name of names) {
    const [source, charset] = name.split('.');
    await execa('localedef', ['-i', source, '-f', charset, join(folder, name)]);
  }
  return { LOCPATH: folder };
}

/** The variables that `faketime` would give a command. */
async function clockAt(time) {
  if (!time) return {};
  const { stdout } = await execa('faketime', ['--exclude-monotonic', time, 'env']);
  const variables = stdout.split('\n').map((line) => line.split(/=(.*)/, 2));
  return Object.fromEntries(
    variables.filter(([name]) => /^(?:LD_PRELOAD|FAKETIME|.*DONT_FAKE_MONOTONIC)$/.test(name)),
  );
}
