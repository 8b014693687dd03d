import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isFresh } from '../../../src/lab/attempts/remembered.js';
import { verdictOf } from '../../../src/verdict/attempts.js';

test.each([
  [['passed', 'passed'], 'not-reproduced'],
  [['same-failure', 'same-failure'], 'reproduced'],
  [['different-failure'], 'different-failure'],
  [['same-failure', 'passed'], 'flaky'],
  [['same-failure', 'different-failure'], 'flaky'],
  [['passed', 'unfinished'], 'inconclusive'],
  [[], 'inconclusive'],
])('%j is %s', (results, verdict) => {
  expect(verdictOf(results)).toBe(verdict);
});

test('one attempt that does not pass rules out a pass, wherever it stands', () => {
  const any = fc.constantFrom('passed', 'hollow-pass', 'same-failure', 'different-failure', 'unfinished');
  const bad = fc.constantFrom('same-failure', 'different-failure', 'unfinished');
  fc.assert(
    fc.property(fc.array(any), bad, fc.array(any), (before, one, after) => {
      expect(verdictOf([...before, one, ...after])).not.toBe('not-reproduced');
    }),
    { seed: 7 },
  );
});

test.each([
  ['10:00', '10:14', true],
  ['10:00', '10:15', false],
  ['10:59', '11:00', false],
  ['10:10', '10:05', false],
])('a baseline run at %s speaks for %s: %s', (ran, now, fresh) => {
  const at = (time) => Date.parse(`2026-01-01T${time}:00Z`);
  expect(isFresh(at(ran), at(now))).toBe(fresh);
});
