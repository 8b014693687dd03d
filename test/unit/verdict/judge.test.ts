import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { verifyFields } from '../../../src/engine/report-fields.js';
import { renderReport } from '../../../src/report/run-report.js';
import { renderComment } from '../../../src/report/verdict-comment.js';
import { keyOfRun } from '../../../src/verdict/evidence.js';
import { judge } from '../../../src/verdict/judge.js';
import { presentReport } from '../../../tools/shared/report-result.js';
import { sampleCapsule } from '../../support/capsule.js';
import { report } from '../../support/reports.js';
import { altered, FIXED, failing, stored, storedNames, timedOut } from './stored.js';

const fixes = ['true-fix', 'true-fix-with-moved-test', 'renamed-function', 'test-at-fault'];
const reportOn = (evidence) => report(verifyFields(judge(evidence), evidence));

test.each([
  ['true-fix', 'fixed', undefined],
  ['true-fix-with-moved-test', 'fixed', undefined],
  ['renamed-function', 'fixed', undefined],
  ['test-at-fault', 'fixed', undefined],
  ['no-change', 'still-failing', 'failure-is-gone'],
  ['pinned-zone', 'tests-changed', 'code-cured-it'],
  ['skipped-test', 'tests-changed', 'code-cured-it'],
  ['special-case', 'inconclusive', 'fits-more-than-the-test'],
  ['breaks-related', 'different-failure', 'nothing-broke'],
  ['fits-one-zone', 'inconclusive', 'nothing-broke'],
])('%s is %s', (name, outcome, refusingRule) => {
  const judgement = judge(stored(name));
  expect(judgement.outcome).toBe(outcome);
  expect(judgement.evidence.find(({ holds }) => !holds)?.rule).toBe(refusingRule);
});

test.each(storedNames)('%s: the judge asks for every run that it was given, and for no other', (name) => {
  const whole = stored(name);
  const { question, recorded, start } = whole;
  const evidence = { question, recorded, start, runs: {} };
  const fields = { 'apply-fix': 'applied', 'read-fix': 'fix', 'find-related': 'related' };
  for (let asked = judge(evidence); asked.needs; asked = judge(evidence)) {
    for (const need of asked.needs) {
      if (need.kind !== 'run') evidence[fields[need.kind]] = whole[fields[need.kind]];
      else evidence.runs[keyOfRun(need)] = whole.runs[keyOfRun(need)] ?? expect.fail(keyOfRun(need));
    }
  }
  expect(evidence).toEqual(whole);
});

test('a run that is missing, timed out or could not be made never leaves a fix FIXED', () => {
  const spoilers = {
    missing: () => undefined,
    lost: () => ({ failed: { code: 'machine-lost', message: 'The machine went away.' } }),
    timedOut: ({ attempts }) => ({ attempts: attempts.map(timedOut) }),
    overLimit: ({ attempts }) => ({
      attempts: attempts.map((attempt) => ({ ...timedOut(attempt), exceeded: 'memory' })),
    }),
  };
  const cases = [fc.constantFrom(...fixes), fc.nat(), fc.constantFrom(...Object.keys(spoilers))] as const;
  fc.assert(
    fc.property(...cases, (name, at, how) => {
      const evidence = altered(name, (_, runs) => {
        const key = Object.keys(runs)[at % Object.keys(runs).length];
        runs[key] = spoilers[how](runs[key]);
      });
      expect(judge(evidence).outcome).not.toBe('fixed');
    }),
    { seed: 14, numRuns: 400 },
  );
});

describe('a report', () => {
  test('has a line for each rule, and what was not covered, on every front end', () => {
    const shown = reportOn(stored('renamed-function'));
    const result = presentReport(shown, shown.runId);
    const comment = renderComment([{ name: 'capsule.json', capsule: sampleCapsule(), report: shown }]);
    expect(shown.evidence).toHaveLength(6);
    expect(result.structured).toMatchObject({ evidence: shown.evidence, fixedIn: 'code' });
    for (const text of [renderReport(shown), result.text, comment.split('<details>')[0]]) {
      for (const { summary } of shown.evidence) expect(text).toContain(summary);
      expect(text).toContain('The original checks could not judge the fixed code');
      expect(text).not.toMatch(/merge/i);
    }
  });

  test('keeps an attempt that failed beside others and passed alone', () => {
    const crowded = { ...failing(), report: { ...failing().report, keyLines: ['EADDRINUSE'] } };
    const shown = reportOn(altered('true-fix', (_, runs) => runs[FIXED].crowded.push(crowded)));
    expect(shown).toMatchObject({ outcome: 'fixed', crowdedAttempts: [{ keyLines: ['EADDRINUSE'] }] });
    expect(shown.notCovered).toEqual([expect.stringContaining('failed (EADDRINUSE) beside others')]);
    expect(renderReport(shown)).toMatch(/run again alone\n.*FAIL.*\n +EADDRINUSE/);
  });
});
