import { type Failure, isFromRunner, type Reading } from '../../output/reading.js';
import { unmatched } from '../identity/match.js';
import { fatalSignal } from '../identity/signature.js';
import { totalCounts } from './names.js';

const ANNOUNCES_FAILURE =
  /^(?:<time>\W*)?\W*(?:FAIL(?:ED|URE)?|FATAL|not ok)\b|^\s*[✗✘✖❌]|\b[1-9]\d* (?:\w+ )?(?:fail(?:ed|ures?|ing)|errors?)\b|\bFAILED\b/;

/** A line of a failure that a run still shows, although it exited 0. */
export function failureStillPrinted(before: Reading, after: Reading): string | undefined {
  const reported = after.failures.find((failure) => isFromRunner(failure) || failure.kind === 'diagnostic');
  if (reported) return reported.name || reported.detail[0] || reported.kind;
  const failed = totalCounts(after)?.failed ?? 0;
  if (failed > 0) return `${failed} failed`;
  // What passing tests log is no failure.
  if (before.failures.some(isFromRunner) && after.runners.length > 0) return undefined;

  const gone = new Set(unmatched(before.failures, after.failures));
  const added = new Set(unmatched(after.failures, before.failures));
  const recurs = (failure: Failure): boolean => !gone.has(failure);
  const isNew = (failure: Failure): boolean => added.has(failure);
  const crash = after.failures.find(
    (failure) => failure.kind === 'crash' || (failure.kind === 'exception' && isNew(failure)),
  );
  const announced = after.failures.find(
    ({ kind, detail }) => kind === 'error-line' && ANNOUNCES_FAILURE.test(detail[0] ?? ''),
  );
  const hasPassingTests = after.runners.some(({ counts, files }) => counts?.passed || files?.length);
  const printed = hasPassingTests && crash?.kind !== 'crash' ? undefined : (crash ?? announced);
  if (printed) return printed.detail[0];

  // Earlier errors may have been handled; the last is the one that ended the run.
  const last = before.failures.at(-1);
  if (!last || (last.kind === 'output' && fatalSignal(before))) return undefined;
  if (last.kind === 'output')
    return before.failures.every(recurs) && !after.failures.some(isNew) ? last.detail[0] : undefined;
  const cause = before.failures.findLast(({ detail }) => !/^\W*\d|^\W*\w+\W*$/.test(detail[0] ?? '')) ?? last;
  const message = (cause.detail[0] ?? '').replace(/^[\w.]*(?:Error|Exception): /, '');
  const isLogged =
    cause.kind !== 'error-line' &&
    message.length >= 12 &&
    after.ending.some((line) => line.includes(message));
  return recurs(cause) || isLogged || (cause.kind === 'error-line' && recursWithOtherNumbers(cause, after))
    ? cause.detail[0]
    : undefined;
}

function recursWithOtherNumbers({ detail }: Failure, after: Reading): boolean {
  const shape = (line = ''): string => line.replace(/\d+/g, '#');
  return after.failures.some(
    (other) =>
      other.kind === 'error-line' &&
      /error|fail/i.test(detail[0] ?? '') &&
      shape(other.detail[0]) === shape(detail[0]),
  );
}
