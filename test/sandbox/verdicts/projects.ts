import { readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { openCapsule, verifyFix } from '../../../dist/index.js';
import { captureIn } from '../../support/bug.js';
import { makeRepo, patchFor, twinEnv } from '../../support/twin.js';

Object.assign(process.env, twinEnv);

/** Captures a project's failure once. The function that it gives verifies edits: `path, from, to`, repeated. */
export function project(command, files, capture = {}) {
  let repo: string;
  let capsule: unknown;
  beforeAll(async () => {
    repo = await makeRepo(files);
    capsule = await openCapsule(
      await captureIn(repo, { argv: ['sh', '-c', command], env: { TZ: 'UTC' }, ...capture }),
      { cwd: repo },
    );
  });
  return async (edits, options = {}) => {
    const changed = {};
    for (let at = 0; at < edits.length; at += 3) {
      const [path, from, to] = edits.slice(at);
      changed[path] = to === null ? null : (changed[path] ?? files[path] ?? '').replace(from, to);
    }
    const patch = readFileSync(await patchFor(repo, changed));
    return verifyFix(capsule, { cwd: repo, attempts: 1, fix: { kind: 'patch', patch }, ...options });
  };
}

/** The reason's code where there is one, else the outcome. */
export const answerOf = (report) => report.reason?.code ?? report.outcome;

/** Each case is `[name, answer, ...edits]`, and makes the command pass. */
export function answers(verify, cases, options = {}) {
  test.each(cases)('%s: %s', async (_, answer, ...edits) => {
    const report = await verify(edits, options);
    expect(answerOf(report), JSON.stringify(report.evidence, null, 1)).toBe(answer);
    expect(report.attempts[0].exitCode).toBe(0);
  });
}
