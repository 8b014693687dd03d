import type { Failure, Reading } from '../../output/reading.js';
import { groupBy, uniqueBy } from '../../support/collections.js';
import { sameAssertion } from './assertion.js';
import { flatName, isSameFailure, sameSubject, unmatched } from './match.js';

const MAX_COMPARED = 20;

/** The failure, with a mark on each assertion whose values differ between these runs of the same code. */
export function withVaryingValues(failure: Reading, runs: Reading[]): Reading {
  const distinct = uniqueBy(
    // Where the failure comes and goes, the recorded run is as good a sample as any.
    [...(runs.some(({ exitCode }) => exitCode === 0) ? [failure] : []), ...runs].filter(
      ({ signature }) => signature !== null,
    ),
    ({ signature }) => signature ?? '',
  ).slice(0, MAX_COMPARED);
  if (distinct.length < 2) return failure;
  const byName = distinct.map(({ failures }) => groupBy(failures, ({ name }) => flatName(name)));
  const varies = (own: Failure): boolean => {
    const [first, ...others] = byName
      .map((named) => named.get(flatName(own.name))?.filter((other) => isOfAssertion(own, other)) ?? [])
      .filter((seen) => seen.length > 0);
    return first !== undefined && others.some((seen) => unmatched(seen, first).length > 0);
  };
  return marked(failure, varies);
}

/** The failure with the marks that another reading of it has. */
export function withMarksOf(failure: Reading, other: Reading): Reading {
  const varying = other.failures.filter(({ varies }) => varies);
  return varying.length > 0
    ? marked(failure, (own) => varying.some((each) => isOfAssertion(own, each)))
    : failure;
}

/** Whether a run fails the same assertions as the failure, with other values. More runs show if those vary. */
export function differsInValues(failure: Reading, run: Reading): boolean {
  return (
    run.exitCode !== 0 &&
    !isSameFailure(failure, run) &&
    isSameFailure(
      marked(failure, () => true),
      run,
    )
  );
}

function isOfAssertion(a: Failure, b: Failure): boolean {
  return sameSubject(a, b) && sameAssertion(a, b);
}

function marked(reading: Reading, varies: (failure: Failure) => boolean): Reading {
  const failures = reading.failures.map((each) => (varies(each) ? { ...each, varies: true } : each));
  return { ...reading, failures };
}
