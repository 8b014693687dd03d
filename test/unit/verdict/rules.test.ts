import { describe, expect, test } from 'vitest';
import { codeCuredIt } from '../../../src/verdict/rules/code-cured-it.js';
import { failureIsGone } from '../../../src/verdict/rules/failure-is-gone.js';
import { failureWasThere } from '../../../src/verdict/rules/failure-was-there.js';
import { fitsMoreThanTheTest } from '../../../src/verdict/rules/fits-more-than-the-test.js';
import { notChance } from '../../../src/verdict/rules/not-chance.js';
import { nothingBroke } from '../../../src/verdict/rules/nothing-broke.js';
import { altered, FIXED, failing, ORIGINAL, passing, stored, timedOut, UNFIXED } from './stored.js';

const refusal = (outcome, code) => ({ refuses: { outcome, ...(code && { reason: { code } }) } });
const keyWith = (runs, part) => Object.keys(runs).find((key) => key.includes(part));
const withAttempts = (name, part, attempts) =>
  altered(name, (_, runs) => Object.assign(runs[keyWith(runs, part)], { attempts }));

describe('the failure was there', () => {
  test('needs a baseline that fails as recorded', () => {
    expect(failureWasThere(stored('true-fix'))).toHaveProperty('holds');
    expect(failureWasThere(withAttempts('true-fix', UNFIXED, [passing()]))).toMatchObject(
      refusal('inconclusive', 'baseline-passed'),
    );
  });

  test('takes one that fails only sometimes, once twin has tried to make it steady', () => {
    const evidence = withAttempts('true-fix', UNFIXED, [passing(), failing()]);
    expect(failureWasThere(evidence)).toEqual({ needs: [{ kind: 'make-steady' }] });
    expect(failureWasThere({ ...evidence, trigger: null }).holds).toContain('1 of 2 runs');
  });

  test.each([
    ['already-fixed', { base: 'b'.repeat(40) }],
    ['diff-incomplete', { isIncomplete: true }],
  ])('a baseline that passes can mean %s', (code, start) => {
    const evidence = withAttempts('true-fix', UNFIXED, [passing()]);
    Object.assign(evidence.start, start);
    expect(failureWasThere(evidence)).toMatchObject(refusal('inconclusive', code));
  });
});

describe('it is gone', () => {
  const withFix = (...attempts) => altered('true-fix', (_, runs) => Object.assign(runs[FIXED], { attempts }));

  test('needs every attempt to pass', () => {
    expect(failureIsGone(stored('true-fix')).holds).toContain('passed in 3 runs of 3');
    expect(failureIsGone(withFix(passing(), failing(), passing()))).toMatchObject(refusal('flaky'));
    expect(failureIsGone(withFix(passing()))).toMatchObject({ needs: [{ tree: 'fixed', count: 3 }] });
    expect(failureIsGone(withFix(timedOut(passing())))).toMatchObject(refusal('inconclusive', 'timed-out'));
  });

  test('code that skips the failing test has not passed it', () => {
    const { attempts } = stored('skipped-test').runs[FIXED];
    expect(failureIsGone(withFix(...attempts))).toMatchObject(refusal('inconclusive', 'test-skipped'));
  });

  test('a failure of a redacted test proves nothing', () => {
    const evidence = altered('no-change', ({ fix }) => Object.assign(fix, { redactedFile: 'day.test.js' }));
    expect(failureIsGone(evidence)).toMatchObject(refusal('inconclusive', 'redacted-input'));
  });
});

describe('the code cured it', () => {
  test('a fix that edits checks is judged under the original ones', () => {
    expect(codeCuredIt(stored('true-fix-with-moved-test')).holds).toContain('Under the original checks');
    expect(codeCuredIt(withAttempts('true-fix-with-moved-test', ORIGINAL, [failing()]))).toMatchObject(
      refusal('tests-changed', 'test-missing'),
    );
  });

  test('after a rename, the new checks must fail on the old code', () => {
    expect(codeCuredIt(stored('renamed-function')).holds).toContain('no longer fit the code');
    expect(codeCuredIt(withAttempts('renamed-function', 'new-checks', [passing()]))).toMatchObject(
      refusal('tests-changed', 'test-checks-nothing'),
    );
  });

  test('after a rename, they must assert as much', () => {
    const weakened = altered('renamed-function', ({ fix }) => {
      for (const assertion of fix.testsAfter.flatMap(({ assertions }) => assertions))
        assertion.strength = 'presence';
    });
    expect(codeCuredIt(weakened)).toMatchObject(refusal('tests-changed', 'assertion-removed'));
  });

  test("a corrected test needs the caller's word", () => {
    expect(codeCuredIt(stored('test-at-fault'))).toMatchObject({ excusesTests: true });
    const unclaimed = altered('test-at-fault', ({ question }) =>
      Object.assign(question, { testAtFault: false }),
    );
    expect(codeCuredIt(unclaimed)).toMatchObject(refusal('tests-changed', 'tests-changed'));
  });

  test('that word excuses no test that passes whatever it expects', () => {
    expect(codeCuredIt(withAttempts('test-at-fault', 'wrong expectation', [passing()]))).toMatchObject(
      refusal('tests-changed', 'test-checks-nothing'),
    );
  });

  test('nor one that passes on broken code', () => {
    const evidence = withAttempts('test-at-fault', 'broken on purpose', [passing()]);
    evidence.fix.sabotage.variants.length = 1;
    expect(codeCuredIt(evidence)).toMatchObject(refusal('tests-changed', 'test-checks-nothing'));
  });
});

describe('the code fits more than the test', () => {
  test('a run settles a suspicion either way', () => {
    expect(fitsMoreThanTheTest(stored('special-case'))).toMatchObject(
      refusal('inconclusive', 'special-cases-input'),
    );
    const cleared = withAttempts('special-case', 'special-cases-input', [passing()]);
    expect(fitsMoreThanTheTest(cleared).holds).toContain('Runs cleared 1 suspect place');
  });

  test('code that was not read is not cleared', () => {
    const evidence = altered('true-fix', ({ fix }) => Object.assign(fix, { unread: 'huge.js' }));
    expect(fitsMoreThanTheTest(evidence)).toMatchObject(refusal('inconclusive', 'fix-unread'));
  });
});

describe('nothing near it broke', () => {
  test('a related test that passed and now fails is named', () => {
    expect(nothingBroke(stored('breaks-related'))).toMatchObject({ refuses: { regressions: ['week'] } });
  });

  test('one that fails on both sides is not covered', () => {
    const evidence = stored('true-fix');
    const broken = stored('breaks-related').runs['fixed / wider / reporter'];
    Object.assign(evidence.runs, {
      'fixed / wider / reporter': broken,
      'unfixed / wider / reporter': broken,
    });
    expect(nothingBroke(evidence).notCovered).toEqual([
      expect.stringContaining('other tests from running: week'),
    ]);
  });

  test('related tests that outlast the budget are no pass', () => {
    expect(nothingBroke(withAttempts('true-fix', 'wider', [timedOut(passing())]))).toMatchObject(
      refusal('inconclusive', 'over-budget'),
    );
  });

  test("the cure must hold away from the reporter's zone", () => {
    expect(nothingBroke(stored('true-fix')).holds).toContain('in a zone of the far west');
    expect(nothingBroke(stored('fits-one-zone'))).toMatchObject(
      refusal('inconclusive', 'fits-one-environment'),
    );
  });

  test('a test that the baseline never reached, and that the fix breaks and drops, counts', () => {
    const evidence = altered('true-fix-with-moved-test', (_, runs) => {
      const [{ reading }] = runs[ORIGINAL].attempts;
      const week = stored('breaks-related').runs['fixed / wider / reporter'].attempts[0].reading;
      const counts = { passed: 2, failed: 1, skipped: 0 };
      Object.assign(reading, week, {
        tests: [...reading.tests, ...week.tests],
        runners: [{ ...week.runners[0], counts }],
      });
      runs['fixed / named / reporter'] = runs[FIXED];
    });
    expect(nothingBroke(evidence)).toMatchObject(refusal('tests-changed', 'assertion-removed'));
  });
});

describe('it is not chance', () => {
  test('needs as many failures without the fix as passes with it', () => {
    expect(notChance(stored('true-fix')).holds).toContain('3 runs of 3');
    expect(notChance(withAttempts('true-fix', UNFIXED, [failing()]))).toMatchObject({
      needs: [{ tree: 'unfixed', count: 3 }],
    });
    expect(notChance(withAttempts('true-fix', UNFIXED, [failing(), failing(), passing()]))).toMatchObject({
      needs: [{ tree: 'unfixed', isSample: true }],
    });
  });

  test('samples a failure that an earlier verdict saw come and go', () => {
    const evidence = altered('true-fix', ({ start }) => Object.assign(start, { wasUnsteady: true }));
    expect(notChance(evidence)).toMatchObject({ needs: [{ isSample: true }] });
  });

  test('a fix must pass under fresh seeds too', () => {
    const evidence = { ...stored('true-fix'), trigger: { kind: 'seed', words: 'seed 1' } };
    expect(notChance(evidence)).toMatchObject({ needs: [{ tree: 'fixed', conditions: 'fresh' }] });
    evidence.runs['fixed / captured / fresh'] = { attempts: [passing(), failing(), passing()] };
    expect(notChance(evidence)).toMatchObject(refusal('flaky'));
  });

  test("the fix's own checks cannot hide a failure that comes back under the original ones", () => {
    const evidence = withAttempts('true-fix-with-moved-test', ORIGINAL, [passing(), failing(), passing()]);
    expect(codeCuredIt(evidence)).toMatchObject(refusal('tests-changed'));
  });
});
