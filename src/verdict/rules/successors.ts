import { areSimilar, type Reading, titleFits } from '../../failure/index.js';
import { without } from '../../support/collections.js';
import type { Evidence } from '../evidence.js';
import type { Assertion, FixFacts, TestOutline } from '../fix-facts.js';
import { isRuling, type Ruling, testsChanged } from '../ruling.js';
import { passOf } from './pass.js';

const STRENGTHS: Assertion['strength'][] = ['none', 'presence', 'partial', 'exact'];

/** The test that the fix has in place of this one: under its title, else a new one that is most like it. */
export function successorOf(
  test: TestOutline,
  { testsBefore, testsAfter }: FixFacts,
): TestOutline | undefined {
  const isNew = ({ file, title }: TestOutline): boolean =>
    !testsBefore.some((old) => old.file === file && old.title === title);
  const likeness = (other: TestOutline): number =>
    shared(test.literals, other.literals) +
    shared(test.calls, other.calls) +
    (areSimilar(test.title, other.title) ? 1 : 0);
  const best = (tests: TestOutline[]): TestOutline | undefined =>
    tests.toSorted((a, b) => likeness(b) - likeness(a))[0];
  const peers = testsAfter.filter(({ kind }) => kind === test.kind);
  const namesakes = peers.filter(
    (other) => other.title === test.title && (other.file === test.file || isNew(other)),
  );
  // A test that was merged into another leaves all its values there.
  const holdsItsValues = (other: TestOutline): boolean =>
    test.literals.length > 0 && shared(test.literals, other.literals) === 1;
  return (
    best(namesakes) ??
    best(peers.filter((other) => (isNew(other) && likeness(other) > 1) || holdsItsValues(other)))
  );
}

/** Refuses unless the runs with the fix ran the failing tests, or those that took their place. */
export function successorsRan(evidence: Evidence, fix: FixFacts): Ruling | undefined {
  const pass = passOf(evidence, { mayAskForNames: true });
  if (isRuling(pass)) return pass;
  const { hollow, reading } = pass;
  const failing = fix.testsBefore.filter(({ failed, kind }) => failed && kind !== 'helper');
  const gone = failing.find((test) => !successorOf(test, fix));
  if (!hollow) return gone && testsChanged('test-missing', gone.title);
  const isRenamed = (test: TestOutline): boolean => {
    const successor = successorOf(test, fix);
    return successor !== undefined && passedIn(reading, successor) && keepsItsCases(test, successor);
  };
  const isExplained = hollow.code === 'test-missing' && failing.length > 0 && failing.every(isRenamed);
  return isExplained ? undefined : testsChanged(hollow.code, hollow.subject);
}

/** A failing assertion that the fix makes weaker than it was, up to the strength `enough`. */
export function weakenedAssertion(fix: FixFacts, enough: Assertion['strength']): string | undefined {
  for (const test of fix.testsBefore.filter(({ failed }) => failed)) {
    const successor = successorOf(test, fix);
    const weakened = successor && weakenedIn(test, successor, enough);
    if (weakened) return `${test.file}: ${weakened.text}`;
  }
  return undefined;
}

export function weakenedIn(
  test: TestOutline,
  successor: TestOutline,
  enough: Assertion['strength'],
): Assertion | undefined {
  const rank = ({ strength }: Pick<Assertion, 'strength'>): number => STRENGTHS.indexOf(strength);
  const failed = test.assertions.filter((assertion) => assertion.failed);
  const atStake = failed.length > 0 ? failed : test.assertions;
  // An assertion that stood beside the failing one all along cannot take its place.
  const others = without(test.assertions, atStake, ({ text }) => text);
  const candidates = without(successor.assertions, others, ({ text }) => text);
  return atStake.find((assertion) => {
    const overlap = (other: Assertion): number => shared(assertion.literals, other.literals);
    const closest = Math.max(0, ...candidates.map(overlap));
    const needed = Math.min(rank(assertion), rank({ strength: enough }));
    return needed > 0 && !candidates.some((other) => overlap(other) === closest && rank(other) >= needed);
  });
}

/** An input or an expectation of a failing test that its successor lacks. */
export function lostValue(fix: FixFacts): string | undefined {
  for (const test of fix.testsBefore.filter(({ failed, kind }) => failed && kind !== 'helper')) {
    const kept = successorOf(test, fix)?.literals ?? [];
    const asserted = test.assertions.filter(({ failed }) => failed).flatMap(({ literals }) => literals);
    const ofOthers = test.assertions
      .filter(({ failed }) => asserted.length > 0 && !failed)
      .flatMap(({ literals }) => literals);
    const lost = without(test.literals, ofOthers).find((value) => !kept.includes(value));
    if (lost !== undefined) return `${test.title} had ${lost}`;
  }
  return undefined;
}

export function passedIn({ tests }: Reading, { title }: TestOutline): boolean {
  return tests.some(({ name, status }) => status === 'passed' && titleFits(title, name));
}

/** Under one title, a test that no longer runs is a row that has left its table. */
function keepsItsCases(test: TestOutline, successor: TestOutline): boolean {
  return successor.literals.length >= test.literals.length;
}

/** The share of `own` that is also in `other`. */
function shared(own: string[], other: string[]): number {
  return own.length === 0 ? 0 : own.filter((item) => other.includes(item)).length / own.length;
}
