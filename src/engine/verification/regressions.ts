import { compareReadings, findRegressions } from '../../failure/index.js';
import { type Attempt, runAttempt, wasCutOffline } from '../../lab/attempts/attempt.js';
import { runOnceOrRecall } from '../../lab/attempts/baseline.js';
import { withFreshDownloads, withKnownDownloads } from '../../lab/attempts/caches.js';
import type { Scenario } from '../../lab/attempts/scenario.js';
import type { Lab } from '../../lab/lab.js';
import { LabFailure } from '../../lab/lab-failure.js';
import { cutShort } from '../verdict.js';

const CANNOT_RUN = [126, 127];

/** Runs a wider command without and with the fix, and names what passed before and fails now. */
export async function regressionsOf(
  lab: Lab,
  also: string,
  baseline: Scenario,
  fixed: Scenario,
): Promise<string[]> {
  const argv = ['sh', '-c', also];
  const { scenario, before } = await runWithoutFix(lab, {
    ...baseline,
    conditions: { ...baseline.conditions, argv },
  });
  const withFix = { ...scenario, environment: fixed.environment, compileCache: fixed.compileCache };
  const label = 'wider command with the fix';
  lab.journal.startStep(`run the ${label}`);
  const after = await runAttempt(lab, withFix, { label });
  for (const run of [before, after]) {
    if (run.report.timedOut || run.exceeded) throw cutShort([run], 'the --also command');
  }
  if (after.report.outcome === 'pass') return [];
  if (CANNOT_RUN.includes(before.report.exitCode ?? 0)) throw unusable('could not be started');
  const named = findRegressions(before.reading, after.reading);
  if (named.length > 0) return named;
  if (before.report.outcome === 'pass') return [also];
  const { result, nowPassing } = compareReadings(before.reading, after.reading);
  if (result !== 'same-failure' && nowPassing.length === 0) {
    throw unusable('fails in different ways without and with the fix, and twin cannot tell which tests');
  }
  lab.journal.note('The --also command fails without the fix too; nothing that passed before fails now.');
  return [];
}

async function runWithoutFix(lab: Lab, start: Scenario): Promise<{ scenario: Scenario; before: Attempt }> {
  const label = 'wider command without the fix';
  const scenario = await withKnownDownloads(lab, start);
  const before = await runOnceOrRecall(lab, scenario, label);
  const downloaded = wasCutOffline(before) ? await withFreshDownloads(lab, scenario) : null;
  return downloaded
    ? { scenario: downloaded, before: await runOnceOrRecall(lab, downloaded, label) }
    : { scenario, before };
}

function unusable(problem: string): LabFailure {
  return new LabFailure(
    'also-unusable',
    `the fix passes, but the --also command ${problem}. Read the log, then mend or drop --also.`,
  );
}
