import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { reportOf } from './bug.js';
import { networkSettings } from './cases.js';
import { commitAll, makeRepo, patchFor, scratch, twin } from './twin.js';

/** Commits a project after its set-up, and captures its command until that fails. */
export async function stageFlaky({ files, command, setup = [], env = {} }) {
  const ignored = 'node_modules\n.venv\n__pycache__\n.pytest_cache\ntarget\n';
  const repo = await makeRepo({ '.gitignore': ignored, ...files });
  const { PATH, HOME, JAVA_HOME } = process.env;
  const own = { HOME, JAVA_HOME, ...networkSettings, ...env, PATH: `${repo}/.venv/bin:${env.PATH ?? PATH}` };
  const settings = { cwd: repo, env: own, extendEnv: false };
  for (const line of setup) await execa('sh', ['-ec', line], settings);
  await commitAll(repo, 'Set up');
  const capsule = join(scratch(), 'capsule.json');
  for (let tries = 0; ; tries++) {
    const captured = await twin(['capture', '--yes', '-o', capsule, '--', ...command], settings);
    expect(captured.exitCode, captured.stderr).toBe(0);
    if (JSON.parse(readFileSync(capsule, 'utf8')).command.outcome === 'fail') break;
    expect(tries, 'captures that passed').toBeLessThan(100);
  }
  const ask = (operation, ...options) => reportOf([operation, capsule, ...options], { cwd: repo });
  return {
    repo,
    capsule,
    ask,
    verify: async (fix, ...options) => ask('verify', '--patch', await patchFor(repo, fix), ...options),
    runOnHost: (line) => execa('sh', ['-c', line], { ...settings, reject: false, all: true }),
  };
}

/** Asserts on a report, and shows all of it when that fails. */
export function expectReport(report, expected) {
  const { steps, ...rest } = report;
  expect(report, JSON.stringify({ ...rest, step: steps.at(-1) }, null, 1)).toMatchObject(expected);
  return report;
}
