import type { Capsule } from '../capsule/schema.js';
import type { Reading } from '../failure/index.js';
import { runAttempt } from '../lab/attempts/attempt.js';
import { machinePlanOf, type Scenario, scenarioFor, scenarioOn } from '../lab/attempts/scenario.js';
import { situate } from '../lab/attempts/situate.js';
import { triggerIn } from '../lab/baseline/baseline.js';
import { findFailure } from '../lab/baseline/find.js';
import { type Lab, withLab } from '../lab/lab.js';
import { LabFailure } from '../lab/lab-failure.js';
import { pinReference, type ReporterState, reporterState } from '../lab/reporter-state.js';
import { attemptsOf, type ReplayOptions } from '../runs/options.js';
import type { RunContext } from '../runs/progress.js';
import type { Report } from '../runs/report.js';
import { withFailingTests } from '../source/carry-tests.js';
import { hasReporterChanges } from '../source/reporter-changes.js';
import { capturedCommit, commitAt, type Snapshot } from '../source/snapshot.js';
import { type Attempt, verdictOn } from '../verdict/attempts.js';
import { rateOf } from '../verdict/chance.js';
import { judgeReplay } from '../verdict/replay.js';
import { capturedFailure } from './captured-failure.js';
import { findGaps } from './notes.js';
import { attemptFields, commonFields, type Source, type VerdictFields } from './report-fields.js';

/** Rebuilds the reporter's environment and runs the captured command in it. */
export async function replay(capsule: Capsule, given: ReplayOptions, context: RunContext): Promise<Report> {
  const recorded = capturedFailure(capsule, given.tests);
  return withLab(capsule, given, context, async (lab, options) => {
    const source: Source = { isOtherTree: options.ref !== undefined };
    let fields: VerdictFields = { verdict: 'inconclusive', baseline: null, attempts: [] };
    let kept: Pick<Report, 'machineId' | 'kept'> | undefined;
    try {
      const { scenario, ...found } = await runAttempts(lab, capsule, options, recorded, source);
      fields = found;
      const hasShown =
        fields.verdict === 'reproduced' || (fields.verdict === 'flaky' && fields.rates?.baseline.failed);
      if (options.keep && hasShown) kept = { machineId: await keep(lab, scenario, options), kept: true };
    } catch (error) {
      if (!(error instanceof LabFailure)) throw error;
      fields = { ...fields, verdict: 'inconclusive', reason: error.reason };
    }
    return { ...fields, ...(await commonFields(lab, capsule, recorded, source, fields)), ...kept };
  });
}

async function runAttempts(
  lab: Lab,
  capsule: Capsule,
  options: ReplayOptions,
  recorded: Reading | null,
  source: Source,
): Promise<VerdictFields & { scenario: Scenario }> {
  const { ref } = options;
  const anchor = await lab.journal.sourceStep(() =>
    ref === undefined ? capturedCommit(lab, capsule) : commitAt(lab, capsule, ref),
  );
  source.commit = anchor.commit;
  const { snapshot, isIncomplete } =
    ref === undefined ? await reporterState(lab, capsule, anchor) : wholeTree(lab, capsule, anchor);
  source.gaps = findGaps(lab, capsule, snapshot.tree);
  const captured = ref === undefined ? snapshot : await pinReference(lab, capsule, snapshot);
  const start = await scenarioFor(lab, { capsule, snapshot, captured, anchor });
  const search = {
    label: 'command',
    count: attemptsOf(options),
    holdsSeed: true,
    repeats: ref === undefined,
  };
  const { attempts, crowded = [], scenario, failure } = await findFailure(lab, start, recorded, search);
  const { note, ...verdict } = judgeReplay({
    recorded: failure,
    attempts,
    isIncomplete,
    isOtherTree: ref !== undefined,
    carried:
      ref !== undefined && failure && verdictOn(failure, attempts) === 'not-reproduced'
        ? await runWithFailingTests(lab, scenario, failure)
        : undefined,
  });
  if (note) lab.journal.note(note);
  const isSampled = failure && (verdict.verdict === 'flaky' || attempts.length > search.count);
  return {
    ...verdict,
    baseline: null,
    ...attemptFields(failure, attempts, crowded, search.count),
    ...(isSampled && { rates: { baseline: rateOf(failure, attempts) } }),
    trigger: triggerIn(scenario)?.words,
    scenario,
  };
}

/** Undefined where the commit has the reporter's tests already. */
async function runWithFailingTests(
  lab: Lab,
  scenario: Scenario,
  failure: Reading,
): Promise<Attempt | undefined> {
  const { capsule, snapshot, captured } = scenario.environment.subject;
  if (captured === snapshot) return undefined;
  const { tree: committed } = await capturedCommit(lab, capsule);
  const carried = await withFailingTests(snapshot, {
    ...capsule.command,
    tree: captured.tree,
    committed,
    failure,
  });
  if (carried === snapshot) return undefined;
  const label = "with the reporter's tests";
  return runAttempt(lab, await scenarioOn({ ...lab, journal: lab.journal.quiet() }, scenario, carried), {
    label,
  });
}

async function keep(lab: Lab, scenario: Scenario, options: ReplayOptions): Promise<string> {
  const { environment, conditions } = scenario;
  const { capsule, snapshot } = environment.subject;
  const { keepMachine } = await import('../machines/keep.js');
  return lab.journal.hostStep({ id: 'keep', title: 'keep a machine' }, async () => {
    // Edits to a project that is held in memory would be lost.
    if (conditions.listingOrder)
      lab.journal.note('The kept machine lists folders in the order of its own disk.');
    const kept = { ...scenario, conditions: { ...conditions, listingOrder: null } };
    const { fork, uploads, setup } = await machinePlanOf(lab, kept);
    const { argv, before } = conditions;
    const { env, cwd, umask, enter } = setup;
    return keepMachine({
      backend: lab.backend.name,
      fork: { ...fork, network: environment.projectNetwork },
      source: snapshot.tree,
      commit: snapshot.commit,
      signal: lab.signal,
      prepare: (machine) => situate(lab, machine, setup),
      ...{ uploads: await uploads(), env, argv, cwd, umask, enter, before, capsule, options },
    });
  });
}

function wholeTree({ journal }: Lab, capsule: Capsule, snapshot: Snapshot): ReporterState {
  if (hasReporterChanges(capsule))
    journal.note("--ref takes that commit as the whole tree, so the reporter's diff is left out.");
  return { snapshot, isIncomplete: false };
}
