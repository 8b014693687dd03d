import type { Capsule } from '../capsule/schema.js';
import { focusOn, isChosen, isFromRunner, type Reading, readCaptured } from '../failure/index.js';
import { usageError } from '../support/errors.js';
import { listSome } from '../support/list-some.js';
import { printable } from '../support/printable.js';

/**
 * The failure to look for, or null for a capsule that recorded a pass. A stored signature may come from
 * another algorithm, so it is always read from the output. `tests` are those that the caller chose.
 */
export function capturedFailure({ command }: Capsule, tests: string[] = []): Reading | null {
  const whole = command.outcome === 'fail' ? readCaptured(command) : null;
  if (tests.length === 0) return whole;
  const failing = whole?.failures.filter(isFromRunner) ?? [];
  const unknown = tests.find((name) => !failing.some((failure) => isChosen(failure, name)));
  if (whole && unknown === undefined) return focusOn(whole, tests);
  throw usageError(
    `no test named ${JSON.stringify(unknown)} failed in the capsule`,
    failing.length > 0
      ? `These did: ${printable(listSome(failing.map(({ name }) => name)))}.`
      : 'Its output names no failing test.',
  );
}
