import type { Capsule } from '../capsule/schema.js';
import { compareReadings, type Reading } from '../failure/index.js';
import type { Attempt } from '../lab/attempts/attempt.js';
import { findFailure } from '../lab/attempts/baseline.js';
import { launchOf, type Setting, settingFor } from '../lab/attempts/setting.js';
import { attemptsOf, type Session, withSession } from '../lab/session.js';
import { hostStep, sourceStep } from '../lab/steps.js';
import type { ReplayOptions } from '../runs/options.js';
import type { RunContext } from '../runs/progress.js';
import type { Report, Verdict } from '../runs/report.js';
import { hasReporterChanges } from '../source/reporter-changes.js';
import { capturedCommit, commitAt, type Snapshot } from '../source/snapshot.js';
import { capturedFailure, changesBetween, type Findings, findGaps, reportOn } from './findings.js';
import { Inconclusive } from './inconclusive.js';
import { incompleteDiff, pinReference, type ReporterState, reporterState } from './reporter-state.js';
import { cutShort, verdictOn } from './verdict.js';

/** Rebuilds the reporter's environment and runs the captured command in it. */
export function replay(capsule: Capsule, given: ReplayOptions, context: RunContext): Promise<Report> {
  return withSession(capsule, given, context, (session, options) => {
    const findings: Findings = { recorded: capturedFailure(capsule), attempts: [] };
    return reportOn(session, capsule, findings, () => decide(session, capsule, options, findings));
  });
}

async function decide(
  session: Session,
  capsule: Capsule,
  options: ReplayOptions,
  findings: Findings,
): Promise<Verdict> {
  const { ref } = options;
  const anchor = await sourceStep(session, () =>
    ref === undefined ? capturedCommit(session, capsule) : commitAt(session, capsule, ref),
  );
  findings.commit = anchor.commit;
  const { snapshot, isIncomplete } =
    ref === undefined ? await reporterState(session, capsule, anchor) : wholeTree(session, capsule, anchor);
  findings.gaps = findGaps(session, capsule, snapshot.tree);
  const captured = ref === undefined ? snapshot : await pinReference(session, capsule, snapshot);
  const failure = findings.recorded;
  const start = await settingFor(session, { capsule, snapshot, captured, anchor });
  const { attempts, setting } = await findFailure(session, start, {
    label: 'command',
    failure,
    count: attemptsOf(session),
  });
  findings.attempts = attempts;
  const verdict = verdictOn(failure, attempts);
  if (verdict === 'inconclusive') throw cutShort(attempts);
  if (failure) findings.changes = changesBetween(failure, attempts);
  if (isIncomplete && (verdict === 'not-reproduced' || verdict === 'different-failure'))
    throw incompleteDiff();
  if (failure && verdict === 'not-reproduced') checkPass(session, failure, attempts, ref !== undefined);
  if (options.keep && verdict === 'reproduced')
    findings.keptMachineId = await keep(session, setting, options);
  return verdict;
}

async function keep(session: Session, setting: Setting, options: ReplayOptions): Promise<string> {
  const { environment, conditions } = setting;
  const { capsule, snapshot } = environment.subject;
  const { keepMachine } = await import('../machines/keep.js');
  return hostStep(session, { id: 'keep', title: 'keep a machine' }, async () => {
    const { fork, uploads, env } = await launchOf(session, setting);
    const { argv, cwd, umask, before } = conditions;
    return keepMachine({
      backend: session.backend.name,
      fork: { ...fork, network: environment.projectNetwork },
      source: snapshot.tree,
      commit: snapshot.commit,
      signal: session.signal,
      ...{ uploads, env, argv, cwd, umask, before, capsule, options },
    });
  });
}

function wholeTree({ notes }: Session, capsule: Capsule, snapshot: Snapshot): ReporterState {
  if (hasReporterChanges(capsule))
    notes.add("--ref takes that commit as the whole tree, so the reporter's diff is left out.");
  return { snapshot, isIncomplete: false };
}

/** Another commit need not have the reporter's test, but the reporter's own tree must have run it. */
function checkPass({ notes }: Session, failure: Reading, attempts: Attempt[], isOtherTree: boolean): void {
  const reason = attempts.map((attempt) => compareReadings(failure, attempt.reading).reason).find(Boolean);
  if (!reason) return;
  const finding = `the command passed, but without running what failed for the reporter (${reason.code}).`;
  if (!isOtherTree)
    throw new Inconclusive(
      reason.code,
      `${finding} See the notes for a file or value that the capsule lacks.`,
    );
  notes.add(`At this commit ${finding}`);
}
