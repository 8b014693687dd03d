import type { Capsule } from '../capsule/schema.js';
import { auditFix, type Reading } from '../failure/index.js';
import { type Attempt, wasCutOffline } from '../lab/attempts/attempt.js';
import { type Baseline, recallOrFindFailure, withControlRuns } from '../lab/attempts/baseline.js';
import { withFreshDownloads } from '../lab/attempts/caches.js';
import { runSeries, widthFor } from '../lab/attempts/series.js';
import { launchOf, type Setting, settingFor, settingOn } from '../lab/attempts/setting.js';
import { startSpares, startSparesAsLastTime } from '../lab/attempts/spares.js';
import { refuseHollowLibrary } from '../lab/library/audit.js';
import { packLibrary } from '../lab/library/pack.js';
import { attemptsOf, type Session, withSession } from '../lab/session.js';
import type { VerifyOptions } from '../runs/options.js';
import type { RunContext } from '../runs/progress.js';
import type { Report, Verdict } from '../runs/report.js';
import { usageError } from '../support/errors.js';
import { capturedFailure, changesBetween, type Findings, findGaps, reportOn } from './findings.js';
import { cutShort, outcomeOf, showingOf, verdictOn } from './verdict.js';
import { type Candidate, placesOf, readCandidate, withPatch } from './verification/candidate.js';
import { fileChanges } from './verification/file-changes.js';
import { namingSetting } from './verification/naming.js';
import { proveNotHollow, runNamingEarly, willNeedNames } from './verification/proof.js';
import { regressionsOf } from './verification/regressions.js';
import { startAtBase, startAtCapture } from './verification/start.js';
import { checkKinship, decidingTree, distanceNote, type FixedTree } from './verification/whole-tree.js';

interface Verification {
  session: Session;
  capsule: Capsule;
  options: VerifyOptions;
  recorded: Reading;
  findings: Findings;
}

/** Decides whether a fix cures the captured failure, in the reporter's environment. */
export async function verify(capsule: Capsule, given: VerifyOptions, context: RunContext): Promise<Report> {
  const recorded = capturedFailure(capsule);
  if (!recorded)
    throw usageError('the capsule recorded a passing run; there is no failure to verify a fix for');
  return withSession(capsule, given, context, async (session, options) => {
    const findings: Findings = { recorded, attempts: [], testsChanged: [] };
    const verification = { session, capsule, options, recorded, findings };
    const { verdict, ...report } = await reportOn(session, capsule, findings, () => decide(verification));
    return { verdict, outcome: outcomeOf(verdict), ...report };
  });
}

async function decide(verification: Verification): Promise<Verdict> {
  const { session, capsule, options, recorded, findings } = verification;
  const atOnce = widthFor(session, attemptsOf(session), recorded);
  await startSparesAsLastTime(session, capsule, atOnce);
  const candidate = await readCandidate(session, capsule, options.fix);
  const { subject, whyNot } = await (options.base === undefined
    ? startAtCapture(session, capsule, placesOf(candidate))
    : startAtBase(session, capsule, options.base, placesOf(candidate)));
  findings.gaps = findGaps(session, capsule, subject.snapshot.tree);
  findings.commit = (candidate.kind === 'tree' ? candidate.snapshot : subject.anchor).commit;
  if (candidate.kind === 'tree') {
    const distance = await checkKinship(subject.anchor, candidate.snapshot, 'the fix');
    if (distance && options.base === undefined) session.notes.add(distanceNote(distance));
  }

  const search = { label: 'baseline', failure: recorded, count: 1 };
  const baseline = await recallOrFindFailure(session, await settingFor(session, subject), search);
  const first = noteBaseline(verification, baseline);
  if (first === 'flaky') return first;
  if (first !== 'reproduced') throw whyNot(first, baseline.attempts);

  // Most fixes need the baseline's very layers.
  await startSpares(session, capsule, (await launchOf(session, baseline.setting)).fork, atOnce);
  const { verdict, setting } = await tryFix(verification, baseline, candidate);
  if (verdict !== 'not-reproduced') return verdict;

  const controlled = await withControlRuns(session, baseline, { ...search, count: attemptsOf(session) });
  const control = noteBaseline(verification, controlled);
  if (control === 'inconclusive') throw whyNot(control, controlled.attempts);
  if (control !== 'reproduced') return 'flaky';

  if (options.also)
    findings.regressions = await regressionsOf(session, options.also, baseline.setting, setting);
  return findings.regressions?.length ? 'different-failure' : verdict;
}

function noteBaseline(
  { session, recorded, findings }: Verification,
  { attempts, cached }: Baseline,
): Verdict {
  const verdict = verdictOn(recorded, attempts);
  findings.baseline = { verdict, cached, attempts: attempts.map((attempt) => attempt.report) };
  if (verdict === 'flaky')
    session.notes.add('Without the fix the runs disagree, so a pass with it would prove nothing.');
  return verdict;
}

async function tryFix(
  { session, recorded, findings }: Verification,
  baseline: Baseline,
  candidate: Candidate,
): Promise<{ verdict: Verdict; setting: Setting }> {
  // The baseline's own output is whole and unredacted, where the capsule's may be neither.
  const failure = baseline.attempts[0]?.reading ?? recorded;
  const fixed = await fixedTree(session, baseline.setting, failure, candidate);
  const changes = await fileChanges(fixed.before.tree, fixed.snapshot.tree);
  const { argv } = baseline.setting.conditions;
  const audited = (after: Reading): ReturnType<typeof auditFix> =>
    auditFix({ before: failure, after, argv, changes });
  const fix = { fixed, changes, audit: audited(failure) };
  findings.testsChanged = fix.audit.testsChanged;

  const { setting, attempts, named } = await runFix(
    session,
    await settingOn(session, baseline.setting, fixed.snapshot, fixed.replacement),
    failure,
    willNeedNames(failure, fix),
  );
  findings.attempts = attempts;
  findings.changes = changesBetween(failure, attempts);
  const verdict = verdictOn(failure, attempts);
  const [pass] = attempts;
  if (verdict === 'inconclusive' || !pass) throw cutShort(attempts);
  if (verdict !== 'not-reproduced') return { verdict, setting };

  if (candidate.kind === 'package') {
    const unfixed = { setting: baseline.setting, reading: failure };
    await refuseHollowLibrary(session, candidate.library, unfixed, { setting, reading: pass.reading });
  }
  const audit = audited(pass.reading);
  const relapse = await proveNotHollow(session, {
    ...fix,
    audit,
    audited,
    setting,
    failure,
    attempts,
    named,
  });
  if (relapse) findings.attempts = [...attempts, relapse];
  return { verdict: relapse ? 'flaky' : verdict, setting };
}

async function fixedTree(
  session: Session,
  baseline: Setting,
  failure: Reading,
  candidate: Candidate,
): Promise<FixedTree> {
  if (candidate.kind === 'tree') return decidingTree(session, baseline, failure, candidate.snapshot);
  const { capsule, snapshot: before } = baseline.environment.subject;
  if (candidate.kind === 'package')
    return { snapshot: before, before, replacement: await packLibrary(session, capsule, candidate.library) };
  return { snapshot: await withPatch(session, before, candidate.patch), before };
}

/** A fix can change what the command downloads for itself, a version in `pom.xml` for one. */
async function runFix(
  session: Session,
  start: Setting,
  failure: Reading,
  needsNames: boolean,
): Promise<{ setting: Setting; attempts: Attempt[]; named?: Attempt }> {
  const series = { label: 'fix', count: attemptsOf(session), failure };
  const naming = needsNames ? namingSetting(start, failure) : null;
  let named: Attempt | undefined;
  const alongside = naming
    ? async (): Promise<void> => {
        named = await runNamingEarly(session, naming, failure);
      }
    : undefined;
  const attempts = await runSeries(session, start, { ...series, alongside });
  const lacksDownloads = attempts.every(
    (run) => wasCutOffline(run) && showingOf(failure, run) === 'different-failure',
  );
  const setting = lacksDownloads ? await withFreshDownloads(session, start) : null;
  return setting
    ? { setting, attempts: await runSeries(session, setting, series) }
    : { setting: start, attempts, named };
}
