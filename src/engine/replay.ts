import type { Capsule } from '../capsule/schema.js';
import { compareReadings, type Reading } from '../failure/index.js';
import type { Attempt } from '../lab/attempts/attempt.js';
import { findFailure } from '../lab/attempts/baseline.js';
import { machinePlanOf, type Scenario, scenarioFor } from '../lab/attempts/scenario.js';
import { type Lab, withLab } from '../lab/lab.js';
import { LabFailure } from '../lab/lab-failure.js';
import { incompleteDiff, pinReference, type ReporterState, reporterState } from '../lab/reporter-state.js';
import { attemptsOf, type ReplayOptions } from '../runs/options.js';
import type { RunContext } from '../runs/progress.js';
import type { Report, Verdict } from '../runs/report.js';
import { hasReporterChanges } from '../source/reporter-changes.js';
import { capturedCommit, commitAt, type Snapshot } from '../source/snapshot.js';
import { capturedFailure, changesBetween, type Findings, findGaps, reportOn } from './findings.js';
import { cutShort, verdictOn } from './verdict.js';

/** Rebuilds the reporter's environment and runs the captured command in it. */
export function replay(capsule: Capsule, given: ReplayOptions, context: RunContext): Promise<Report> {
  return withLab(capsule, given, context, (lab, options) => {
    const findings: Findings = { recorded: capturedFailure(capsule), attempts: [] };
    return reportOn(lab, capsule, findings, () => decide(lab, capsule, options, findings));
  });
}

async function decide(
  lab: Lab,
  capsule: Capsule,
  options: ReplayOptions,
  findings: Findings,
): Promise<Verdict> {
  const { ref } = options;
  const anchor = await lab.journal.sourceStep(() =>
    ref === undefined ? capturedCommit(lab, capsule) : commitAt(lab, capsule, ref),
  );
  findings.commit = anchor.commit;
  const { snapshot, isIncomplete } =
    ref === undefined ? await reporterState(lab, capsule, anchor) : wholeTree(lab, capsule, anchor);
  findings.gaps = findGaps(lab, capsule, snapshot.tree);
  const captured = ref === undefined ? snapshot : await pinReference(lab, capsule, snapshot);
  const failure = findings.recorded;
  const start = await scenarioFor(lab, { capsule, snapshot, captured, anchor });
  const { attempts, scenario } = await findFailure(lab, start, {
    label: 'command',
    failure,
    count: attemptsOf(options),
  });
  findings.attempts = attempts;
  const verdict = verdictOn(failure, attempts);
  if (verdict === 'inconclusive') throw cutShort(attempts);
  if (failure) findings.changes = changesBetween(failure, attempts);
  if (isIncomplete && (verdict === 'not-reproduced' || verdict === 'different-failure'))
    throw incompleteDiff();
  if (failure && verdict === 'not-reproduced') checkPass(lab, failure, attempts, ref !== undefined);
  if (options.keep && verdict === 'reproduced') findings.keptMachineId = await keep(lab, scenario, options);
  return verdict;
}

async function keep(lab: Lab, scenario: Scenario, options: ReplayOptions): Promise<string> {
  const { environment, conditions } = scenario;
  const { capsule, snapshot } = environment.subject;
  const { keepMachine } = await import('../machines/keep.js');
  return lab.journal.hostStep({ id: 'keep', title: 'keep a machine' }, async () => {
    const { fork, uploads, env } = await machinePlanOf(lab, scenario);
    const { argv, cwd, umask, before } = conditions;
    return keepMachine({
      backend: lab.backend.name,
      fork: { ...fork, network: environment.projectNetwork },
      source: snapshot.tree,
      commit: snapshot.commit,
      signal: lab.signal,
      ...{ uploads, env, argv, cwd, umask, before, capsule, options },
    });
  });
}

function wholeTree({ journal }: Lab, capsule: Capsule, snapshot: Snapshot): ReporterState {
  if (hasReporterChanges(capsule))
    journal.note("--ref takes that commit as the whole tree, so the reporter's diff is left out.");
  return { snapshot, isIncomplete: false };
}

/** Another commit need not have the reporter's test, but the reporter's own tree must have run it. */
function checkPass({ journal }: Lab, failure: Reading, attempts: Attempt[], isOtherTree: boolean): void {
  const reason = attempts.map((attempt) => compareReadings(failure, attempt.reading).reason).find(Boolean);
  if (!reason) return;
  const finding = `the command passed, but without running what failed for the reporter (${reason.code}).`;
  if (!isOtherTree)
    throw new LabFailure(reason.code, `${finding} See the notes for a file or value that the capsule lacks.`);
  journal.note(`At this commit ${finding}`);
}
