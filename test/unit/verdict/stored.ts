import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

// The evidence of real verdicts on one zone bug. record-evidence.mjs has the project and its fixes.
const folder = join(import.meta.dirname, 'fixtures');

export const storedNames = readdirSync(folder).map((file) => file.replace('.json', ''));
export const stored = (name) => JSON.parse(readFileSync(join(folder, `${name}.json`), 'utf8'));

export const UNFIXED = 'unfixed / captured / reporter';
export const FIXED = 'fixed / captured / reporter';
export const ORIGINAL = 'original-checks / named / reporter';

/** Stored evidence, as `change` leaves it. */
export function altered(name, change) {
  const evidence = stored(name);
  change(evidence, evidence.runs);
  return evidence;
}

export const passing = () => stored('true-fix').runs[FIXED].attempts[0];
export const failing = () => stored('true-fix').runs[UNFIXED].attempts[0];

export function timedOut(attempt) {
  return { ...attempt, report: { ...attempt.report, timedOut: true, exitCode: null, outcome: 'fail' } };
}
