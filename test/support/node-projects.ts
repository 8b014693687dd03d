import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { reportOn, stageCase } from './cases.js';
import { patchFor, scratch, writeFiles } from './twin.js';

// From version 11 pnpm would undo a drift before it runs a script.
const REPORTER_ENV = { LANG: 'C.UTF-8', pnpm_config_verify_deps_before_run: 'false' };

export const json = (value) => `${JSON.stringify(value, null, 2)}\n`;

/** Stages a project given as files. `spec` has the keys of case.json, with `node`, `bun` and `tools` at its top. */
export function stageProject(files, { node = '20.20.2', bun, env = REPORTER_ENV, ...spec }) {
  const repo = { '.gitignore': 'node_modules\n.pnp.*\n.yarn\ndist\nbuild\n', ...files };
  const folder = writeFiles(scratch(), {
    'case.json': json({ drift: [], cwd: '.', bad: { node, bun, env }, ...spec }),
  });
  writeFiles(join(folder, 'repo'), repo);
  return stageCase(folder);
}

/** The report on a fix given as files. An object is merged into that JSON file, and null deletes one. */
export async function verifyFiles(staged, files, ...args) {
  const texts = Object.entries(files).map(([path, change]) => {
    if (change === null || typeof change === 'string') return [path, change];
    return [path, json({ ...JSON.parse(readFileSync(join(staged.repo, path), 'utf8')), ...change })];
  });
  return reportOn(
    staged,
    'verify',
    '--patch',
    await patchFor(staged.repo, Object.fromEntries(texts)),
    ...args,
  );
}

/** A report in short, for the message of a failed expectation. */
export const explained = ({ reason, steps, attempts, notes }) =>
  json({ reason, steps: steps.map(({ title, outputTail }) => title + outputTail), attempts, notes });

/** For each manager: its version, how it overrides a package everywhere, and how a project runs Node. */
export function managerOf(name, version) {
  const major = Number.parseInt(version, 10);
  const isBerry = name === 'yarn' && major > 1;
  const field = { npm: 'overrides', pnpm: 'pnpm', yarn: 'resolutions', bun: 'overrides' }[name];
  const override = (rules) => {
    if (name === 'pnpm' && major >= 11) return { 'pnpm-workspace.yaml': json({ overrides: rules }) };
    return { 'package.json': { [field]: name === 'pnpm' ? { overrides: rules } : rules } };
  };
  const toolchain = name === 'bun' ? { bun: version } : { tools: { [name]: version } };
  const node = name !== 'bun' && major >= 11 ? '24.15.0' : '20.20.2';
  return { name, isBerry, override, toolchain: { ...toolchain, node } };
}

const CHECK = `const { createRequire } = require('node:module');
const inner = createRequire(require.resolve('run-async'));
let version = '2.2.0';
try {
  version = inner('is-promise/package.json').version;
} catch (error) {
  if (error.code !== 'ERR_PACKAGE_PATH_NOT_EXPORTED') throw error;
}
require('node:assert').notEqual(version, '2.2.0', 'run-async got the broken is-promise');
require('run-async');
`;

/**
 * run-async needs is-promise ^2.1.0, whose 2.2.0 is broken. The reporter has that one, while the lockfile has
 * `locked`, or there is none.
 */
export function stageIsPromise(manager, { locked, files = {} }) {
  const { name, isBerry, toolchain } = manager;
  const dependencies = { 'run-async': '2.4.0' };
  const manifest = { name: 'steps', private: true, scripts: { test: 'node check.js' }, dependencies };
  const getting = (version) =>
    isBerry
      ? ['yarn install', `yarn set resolution is-promise@npm:^2.1.0 npm:${version}`]
      : [
          'rm -rf node_modules *.lock *-lock.*',
          `cp with-${version}.json package.json && ${name} install`,
          ...(name === 'yarn' ? [`sed -i 's/^is-promise@.*/is-promise@^2.1.0:/' yarn.lock`] : []),
          `cp plain.json package.json && ${name} install`,
        ];
  const pinning = (version) =>
    name === 'yarn'
      ? { ...manifest, resolutions: { 'is-promise': version } }
      : { ...manifest, dependencies: { ...dependencies, 'is-promise': version } };
  return stageProject(
    {
      'package.json': json(manifest),
      'plain.json': json(manifest),
      'with-2.1.0.json': json(pinning('2.1.0')),
      'with-2.2.0.json': json(pinning('2.2.0')),
      'check.js': CHECK,
      ...files,
    },
    {
      ...toolchain,
      setup: locked ? getting(locked) : [],
      drift:
        locked === '2.2.0'
          ? []
          : [...getting('2.2.0'), 'git checkout -q .', ...(isBerry ? [] : ['git clean -fq'])],
      command: isBerry ? ['yarn', 'node', 'check.js'] : [name, 'run', 'test'],
      failureContains: 'the broken is-promise',
    },
  );
}
