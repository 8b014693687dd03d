import { becameOf } from '../../failure/index.js';
import type { Attempt } from '../attempts.js';
import { type Evidence, failureOf } from '../evidence.js';
import { reason } from '../reasons.js';
import { cannotKnow, type Ruling } from '../ruling.js';

/** A marker stands where the reporter had a value, and a true fix may fail on the marker. */
export function redactionDoubt(evidence: Evidence, failing: Attempt[]): Ruling | undefined {
  const printsMarker = failing.some(({ reading }) =>
    reading.failures.some(({ detail }) => detail.some((line) => line.includes('<redacted:'))),
  );
  const isCured = failing.every(({ reading }) => becameOf(failureOf(evidence), reading) === 'passed');
  const file = isCured ? undefined : evidence.fix?.redactedFile;
  return file || printsMarker
    ? cannotKnow(reason('redacted-input', file ?? "the failing test's input"))
    : undefined;
}
