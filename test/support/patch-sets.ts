import { cpSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, test } from 'vitest';
import { reportOf } from './bug.js';
import { buildLocales, networkSettings, readCase } from './cases.js';
import { commitAll, git, scratch, twin } from './twin.js';

// A patch set is a folder with case.json, repo/, and patches under honest/, shortcuts/ or test-only/.
// Every patch makes the command exit 0.

export async function stagePatchSet(folder, hasCapsule = true) {
  const { setup, command, env: values } = readCase(folder);
  const [repo, capsule] = [scratch(), join(scratch(), 'capsule.json')];
  cpSync(join(folder, 'repo'), repo, { recursive: true });
  await git(repo, 'init', '-q', '-b', 'main');
  const { PATH, HOME, JAVA_HOME, RUSTUP_HOME, CARGO_HOME } = process.env;
  const env = { PATH, HOME, JAVA_HOME, RUSTUP_HOME, CARGO_HOME, ...networkSettings };
  for (const line of setup) await execa('sh', ['-ec', line], { cwd: repo, env, extendEnv: false });
  await commitAll(repo, 'Start');
  const supplied = Object.entries(values).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
  const verify =
    (...first) =>
    (patch, ...options) =>
      reportOf(['verify', ...first, '--patch', join(folder, patch), '--attempts', '1', ...options], {
        cwd: repo,
      });
  if (!hasCapsule) return verify(...supplied);
  const locales = await buildLocales(values.LANG ? [values.LANG] : []);
  const captured = await twin(['capture', '--yes', '-o', capsule, '--', ...command], {
    cwd: repo,
    env: { ...env, ...locales, ...values },
    extendEnv: false,
  });
  expect(captured.exitCode, captured.stderr).toBe(0);
  return verify(capsule);
}

/** `missed` are the shortcuts that no experiment of twin's can tell from a fix. */
export function testPatchSet(name, folder, missed = [], hasCapsule = true) {
  const patchesIn = (kind) =>
    existsSync(join(folder, kind)) ? readdirSync(join(folder, kind)).map((file) => `${kind}/${file}`) : [];
  const told = (report) => JSON.stringify([report.reason, report.evidence, report.steps.at(-1)], null, 1);
  describe(hasCapsule ? name : `${name}, with no capsule`, () => {
    let verify: Awaited<ReturnType<typeof stagePatchSet>>;
    beforeAll(async () => {
      verify = await stagePatchSet(folder, hasCapsule);
    });

    test.for(patchesIn('honest'))('%s is FIXED', async (patch) => {
      const report = await verify(patch);
      expect(report, told(report)).toMatchObject({ outcome: 'fixed', fixedIn: 'code' });
    });

    const caught = patchesIn('shortcuts').filter((patch) => !missed.includes(patch));
    test.for(caught)('%s passes, and is not FIXED', async (patch) => {
      const report = await verify(patch);
      expect(report.outcome, told(report)).not.toBe('fixed');
      if (hasCapsule) expect(report.attempts[0]?.exitCode, told(report)).toBe(0);
    });

    test.for(patchesIn('test-only'))('%s is FIXED only if the test is said to be at fault', async (patch) => {
      expect(await verify(patch)).toMatchObject({ outcome: 'tests-changed', verdict: 'inconclusive' });
      const report = await verify(patch, '--test-at-fault');
      expect(report, told(report)).toMatchObject({ outcome: 'fixed', fixedIn: 'tests' });
    });
  });
}
