import { expect, test } from 'vitest';
import { commandLineVocabulary, nextStep } from '../../../src/report/next-step.js';
import { renderReport } from '../../../src/report/run-report.js';
import { succeeded } from '../../../src/report/verdict.js';
import { failed, passed, report, step } from '../../support/reports.js';

const reproduced = { verdict: 'reproduced', cached: true, attempts: [failed()] };
const next = (shown) => nextStep(shown, commandLineVocabulary(shown));

test('a verified fix', () => {
  const steps = [
    step('install node 22.23.3', { durationMs: 2100 }),
    step('install dependencies (npm ci)', { cached: true }),
  ];
  const fixed = report({
    verdict: 'not-reproduced',
    outcome: 'fixed',
    baseline: reproduced,
    steps,
    attempts: [passed],
  });
  expect(renderReport(fixed)).toBe(`Verify on local (machine 7f3c2a91, run e179d260)
  ✓ install node 22.23.3  2.1s
  ✓ install dependencies (npm ci)  cached

Attempts
  1  PASS  1.7s
  expected  FAIL exit1:0aee0834ac9c4d2d

FIXED: the command passes in the reporter's environment with the fix applied.`);
});

test('a different failure shows both sets of key lines and what changed', () => {
  const different = report({
    verdict: 'different-failure',
    outcome: 'different-failure',
    baseline: reproduced,
    attempts: [failed({ signature: 'exit1:ffffffffffffffff', keyLines: ['expected 3 to be 2'] })],
    changes: {
      nowPassing: ['a'],
      newlyFailing: ['b'],
      changedValues: [{ test: 'c', before: '1', after: '3' }],
    },
    testsChanged: ['c.test.js'],
    notes: ['The kernel differs.'],
  });
  expect(renderReport(different).split('\n\n').slice(2)).toEqual([
    'Expected failure\n  expected 1 to be 2',
    'Actual failure\n  expected 3 to be 2',
    'Now passing\n  - a',
    'Newly failing\n  - b',
    'Failing with other values\n  - c\n      was  1\n      now  3',
    'Checks that the fix edits\n  - c.test.js',
    'Notes\n  - The kernel differs.',
    'DIFFERENT FAILURE: with the fix applied the command fails, but not as the capsule recorded.',
  ]);
});

test('regressions are named', () => {
  const broken = report({
    verdict: 'different-failure',
    outcome: 'different-failure',
    attempts: [passed],
    regressions: ['sums'],
  });
  expect(renderReport(broken)).toContain(
    'Broken by the fix\n  - sums\n\nDIFFERENT FAILURE: the fix breaks tests',
  );
});

test('a baseline that passes is shown, and points to the notes and the suspects', () => {
  const unverified = report({
    verdict: 'inconclusive',
    outcome: 'inconclusive',
    reason: { code: 'baseline', message: 'the failure did not reproduce' },
    baseline: { verdict: 'not-reproduced', cached: false, attempts: [passed] },
    attempts: [],
  });
  expect(renderReport(unverified).split('\n\n').slice(1)).toEqual([
    'Baseline, without the fix\n  1  PASS  1.7s\n  expected  FAIL exit1:0aee0834ac9c4d2d',
    'INCONCLUSIVE: the failure did not reproduce.',
  ]);
  expect(next(unverified)).toMatch(/notes and the suspects/);
});

test('a failed step shows its error, and points to the log', () => {
  const steps = [step('apply candidate fix', { ok: false, outputTail: 'error: patch failed: a.js:1\n' })];
  const stopped = report({ verdict: 'inconclusive', machineId: null, steps, attempts: [] });
  expect(renderReport(stopped)).toContain(
    '(run e179d260)\n  ✗ apply candidate fix  0.0s\n      error: patch failed: a.js:1\n\n',
  );
  expect(next(stopped)).toContain('twin logs e179d260');
});

test("a stranger's text can neither drive the terminal nor pose as the verdict", () => {
  const text = '\x1b[2J\x1b]0;title\x07x\rFIXED: a\nFIXED: b\u2028FIXED: c\u202e';
  const rendered = renderReport(
    report({
      verdict: 'inconclusive',
      reason: { code: 'x', message: text },
      expected: { outcome: 'fail', signature: text, keyLines: [text] },
      steps: [step(text, { ok: false, outputTail: text })],
      attempts: [failed({ keyLines: [text] })],
      changes: {
        nowPassing: [text],
        newlyFailing: [text],
        changedValues: [{ test: text, before: text, after: text }],
      },
      regressions: [text],
      testsChanged: [text],
      notes: [text],
    }),
  );
  expect(rendered).not.toMatch(/[\x00-\x09\x0b-\x1f\u202e]/);
  expect(rendered.match(/^[A-Z]+:/gm)).toEqual(['INCONCLUSIVE:']);
});

test.each([
  ['reproduced', undefined, 'REPRODUCED', true],
  ['not-reproduced', undefined, 'NOT REPRODUCED', false],
  ['flaky', undefined, 'FLAKY', false],
  ['not-reproduced', 'fixed', 'FIXED', true],
  ['reproduced', 'still-failing', 'STILL FAILING', false],
  ['not-reproduced', 'inconclusive', 'INCONCLUSIVE', false],
])('%s with the outcome %s reads %s', (verdict, outcome, name, success) => {
  expect(renderReport(report({ verdict, outcome })).split('\n').at(-1)).toMatch(new RegExp(`^${name}: `));
  expect(succeeded(report({ verdict, outcome }))).toBe(success);
});
