import { isSourceFile } from '../../ecosystems/files.js';
import type { Reading } from '../../failure/index.js';
import type { Snapshot } from '../../source/snapshot.js';
import { resultOf } from '../../verdict/attempts.js';
import type { RunExperiment } from '../../verdict/evidence.js';
import { runAttempt } from '../attempts/attempt.js';
import { recall, remember } from '../attempts/remembered.js';
import { inEnvironment, type Scenario } from '../attempts/scenario.js';
import { buildEnvironment } from '../environment/build.js';
import type { Lab } from '../lab.js';

/** A quicker script is not worth the run that finds out whether it is needed. */
const MIN_SCRIPTS_MS = 1500;
const MIN_SHARE_OF_RUN = 0.25;

export const SCRIPTS_SKIPPED =
  "The command runs the same without the project's install scripts, so it was run on the fix without them. Whether they still work was not checked by those runs.";

/** Other commands and runtimes were not seen to do without the scripts. */
export function maySkipScripts({ tree, command, runtime, alteration, isSample }: RunExperiment): boolean {
  return (
    (tree === 'fixed' || tree === 'original-checks') &&
    ['captured', 'named', 'narrowed'].includes(command) &&
    !(runtime || alteration || isSample)
  );
}

/** The baseline without its slow install scripts, if a run shows that they make no difference to the command. */
export async function withoutScripts(
  lab: Lab,
  baseline: Scenario,
  failure: { reading: Reading; durationMs: number },
  fixed: Snapshot,
): Promise<Scenario | null> {
  const { subject, toolchains, optionalMs } = baseline.environment;
  if (optionalMs < Math.max(MIN_SCRIPTS_MS, MIN_SHARE_OF_RUN * failure.durationMs)) return null;
  if (!subject.snapshot.tree.pathsChangedIn(fixed.tree).every(isSourceFile)) return null;
  const quiet = { ...lab, journal: lab.journal.quiet() };
  const environment = await buildEnvironment(quiet, { ...subject, toolchains, skipsScripts: true });
  const scenario = inEnvironment(baseline, environment);
  let [attempt] = await recall(lab, scenario);
  if (!attempt) {
    const label = 'command without the install scripts';
    lab.journal.startStep(`run the ${label}`);
    const limitMs = Math.max(20_000, 3 * failure.durationMs);
    attempt = await runAttempt(quiet, { ...scenario, limitMs }, { label });
    await remember(scenario, [attempt]);
  }
  const isSame =
    resultOf(failure.reading, attempt) === 'same-failure' &&
    testsRunIn(failure.reading) === testsRunIn(attempt.reading);
  return isSame ? scenario : null;
}

function testsRunIn({ runners, tests }: Reading): string {
  return JSON.stringify([
    runners.map(({ counts }) => counts),
    tests.map(({ name, status }) => `${status} ${name}`).sort(),
  ]);
}
