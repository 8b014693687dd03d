import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { hostToolchains, readCase, reportOn, stageCase } from './cases.js';
import { checkout, patchFor, scratch, sharedHome, writeFiles } from './twin.js';

export const buildCases = join(checkout, 'test/system/conda/builds/fixtures');

export const caseFile = (name, path) => readFileSync(join(buildCases, name, 'repo', path), 'utf8');

/** A JVM finds the home folder without `HOME`, so its tools are told where theirs is. Go compiles its library once. */
export function stageBuild(folder, options = {}) {
  const home = scratch();
  const toolchains = async (versions) => ({
    ...(await hostToolchains(versions)),
    MAVEN_OPTS: `-XX:TieredStopAtLevel=1 -Dmaven.repo.local=${home}/maven`,
    MAVEN_USER_HOME: `${home}/maven-wrapper`,
    GOCACHE: join(sharedHome, 'host-go-build'),
    GRADLE_USER_HOME: `${home}/gradle`,
  });
  return stageCase(folder, { ...options, toolchains });
}

/** One of the cases, with other files and other keys in its case.json. */
export function stageVariant(name, { files = {}, without = [], ...keys }) {
  const folder = scratch();
  const filter = (path) => !without.some((left) => path.endsWith(`/repo/${left}`));
  cpSync(join(buildCases, name), folder, { recursive: true, filter });
  writeFiles(join(folder, 'repo'), files);
  writeFileSync(join(folder, 'case.json'), JSON.stringify({ ...readCase(folder), ...keys }));
  return stageBuild(folder);
}

/** Verifies a fix, given as the name of the case's patch or as files to write. */
export async function expectOutcome(staged, fix, outcome) {
  const patch = typeof fix === 'string' ? staged.patch(fix) : await patchFor(staged.repo, fix);
  const report = await reportOn(staged, 'verify', '--patch', patch);
  expect(report.outcome, JSON.stringify(report, null, 1)).toBe(outcome);
  return report;
}

export async function expectReplay(staged, verdict, ...args) {
  const report = await reportOn(staged, 'replay', ...args);
  expect(report.verdict, JSON.stringify(report, null, 1)).toBe(verdict);
  return report;
}
