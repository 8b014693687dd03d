import { compareReadings, findRegressions } from '../../failure/index.js';
import { type Attempt, runAttempt, wasCutOffline } from '../../lab/attempts/attempt.js';
import { runOnceOrRecall } from '../../lab/attempts/baseline.js';
import { withFreshDownloads, withKnownDownloads } from '../../lab/attempts/caches.js';
import type { Setting } from '../../lab/attempts/setting.js';
import type { Session } from '../../lab/session.js';
import { startStep } from '../../lab/steps.js';
import { Inconclusive } from '../inconclusive.js';
import { cutShort } from '../verdict.js';

const CANNOT_RUN = [126, 127];

/** Runs a wider command without and with the fix, and names what passed before and fails now. */
export async function regressionsOf(
  session: Session,
  also: string,
  baseline: Setting,
  fixed: Setting,
): Promise<string[]> {
  const argv = ['sh', '-c', also];
  const { setting, before } = await runWithoutFix(session, {
    ...baseline,
    conditions: { ...baseline.conditions, argv },
  });
  const withFix = { ...setting, environment: fixed.environment, compileCache: fixed.compileCache };
  const label = 'wider command with the fix';
  startStep(session, `run the ${label}`);
  const after = await runAttempt(session, withFix, { label });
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
  session.notes.add('The --also command fails without the fix too; nothing that passed before fails now.');
  return [];
}

async function runWithoutFix(
  session: Session,
  start: Setting,
): Promise<{ setting: Setting; before: Attempt }> {
  const label = 'wider command without the fix';
  const setting = await withKnownDownloads(session, start);
  const before = await runOnceOrRecall(session, setting, label);
  const downloaded = wasCutOffline(before) ? await withFreshDownloads(session, setting) : null;
  return downloaded
    ? { setting: downloaded, before: await runOnceOrRecall(session, downloaded, label) }
    : { setting, before };
}

function unusable(problem: string): Inconclusive {
  return new Inconclusive(
    'also-unusable',
    `the fix passes, but the --also command ${problem}. Read the log, then mend or drop --also.`,
  );
}
