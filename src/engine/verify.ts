import type { Capsule } from '../capsule/schema.js';
import { auditFix, type Reading } from '../failure/index.js';
import { type Attempt, wasCutOffline } from '../lab/attempts/attempt.js';
import { type Baseline, recallOrFindFailure, withControlRuns } from '../lab/attempts/baseline.js';
import { withFreshDownloads } from '../lab/attempts/caches.js';
import { machinePlanOf, type Scenario, scenarioFor, scenarioOn } from '../lab/attempts/scenario.js';
import { runSeries, widthFor } from '../lab/attempts/series.js';
import { type Lab, withLab } from '../lab/lab.js';
import { refuseHollowLibrary } from '../lab/library/audit.js';
import { packLibrary } from '../lab/library/pack.js';
import { attemptsOf, type VerifyOptions } from '../runs/options.js';
import type { RunContext } from '../runs/progress.js';
import type { Report, Verdict } from '../runs/report.js';
import { usageError } from '../support/errors.js';
import { capturedFailure, changesBetween, type Findings, findGaps, reportOn } from './findings.js';
import { cutShort, outcomeOf, resultOf, verdictOn } from './verdict.js';
import { type Candidate, placesOf, readCandidate, withPatch } from './verification/candidate.js';
import { fileChanges } from './verification/file-changes.js';
import { namingScenario } from './verification/naming.js';
import { proveNotHollow, runNamingEarly, willNeedNames } from './verification/proof.js';
import { regressionsOf } from './verification/regressions.js';
import { startAtBase, startAtCapture } from './verification/start.js';
import { checkKinship, decidingTree, distanceNote, type FixedTree } from './verification/whole-tree.js';

interface Verification {
  lab: Lab;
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
  return withLab(capsule, given, context, async (lab, options) => {
    const findings: Findings = { recorded, attempts: [], testsChanged: [] };
    const verification = { lab, capsule, options, recorded, findings };
    const { verdict, ...report } = await reportOn(lab, capsule, findings, () => decide(verification));
    return { verdict, outcome: outcomeOf(verdict), ...report };
  });
}

async function decide(verification: Verification): Promise<Verdict> {
  const { lab, capsule, options, recorded, findings } = verification;
  const atOnce = widthFor(lab, attemptsOf(lab.options), recorded);
  const purpose = JSON.stringify([capsule.createdAt, capsule.command.argv, options.allowHost]);
  if (options.cache !== false) await lab.spares.startAsLastTime(purpose, atOnce);
  const candidate = await readCandidate(lab, capsule, options.fix);
  const { subject, whyNot } = await (options.base === undefined
    ? startAtCapture(lab, capsule, placesOf(candidate))
    : startAtBase(lab, capsule, options.base, placesOf(candidate)));
  findings.gaps = findGaps(lab, capsule, subject.snapshot.tree);
  findings.commit = (candidate.kind === 'tree' ? candidate.snapshot : subject.anchor).commit;
  if (candidate.kind === 'tree') {
    const distance = await checkKinship(subject.anchor, candidate.snapshot, 'the fix');
    if (distance && options.base === undefined) lab.journal.note(distanceNote(distance));
  }

  const search = { label: 'baseline', failure: recorded, count: 1 };
  const baseline = await recallOrFindFailure(lab, await scenarioFor(lab, subject), search);
  const first = noteBaseline(verification, baseline);
  if (first === 'flaky') return first;
  if (first !== 'reproduced') throw whyNot(first, baseline.attempts);

  // Most fixes need the baseline's very layers.
  await lab.spares.start(purpose, (await machinePlanOf(lab, baseline.scenario)).fork, atOnce);
  const { verdict, scenario } = await tryFix(verification, baseline, candidate);
  if (verdict !== 'not-reproduced') return verdict;

  const controlled = await withControlRuns(lab, baseline, { ...search, count: attemptsOf(lab.options) });
  const control = noteBaseline(verification, controlled);
  if (control === 'inconclusive') throw whyNot(control, controlled.attempts);
  if (control !== 'reproduced') return 'flaky';

  if (options.also)
    findings.regressions = await regressionsOf(lab, options.also, baseline.scenario, scenario);
  return findings.regressions?.length ? 'different-failure' : verdict;
}

function noteBaseline({ lab, recorded, findings }: Verification, { attempts, cached }: Baseline): Verdict {
  const verdict = verdictOn(recorded, attempts);
  findings.baseline = { verdict, cached, attempts: attempts.map((attempt) => attempt.report) };
  if (verdict === 'flaky')
    lab.journal.note('Without the fix the runs disagree, so a pass with it would prove nothing.');
  return verdict;
}

async function tryFix(
  { lab, recorded, findings }: Verification,
  baseline: Baseline,
  candidate: Candidate,
): Promise<{ verdict: Verdict; scenario: Scenario }> {
  // The baseline's own output is whole and unredacted, where the capsule's may be neither.
  const failure = baseline.attempts[0]?.reading ?? recorded;
  const fixed = await fixedTree(lab, baseline.scenario, failure, candidate);
  const changes = await fileChanges(fixed.before.tree, fixed.snapshot.tree);
  const { argv } = baseline.scenario.conditions;
  const audited = (after: Reading): ReturnType<typeof auditFix> =>
    auditFix({ before: failure, after, argv, changes });
  const fix = { fixed, changes, audit: audited(failure) };
  findings.testsChanged = fix.audit.testsChanged;

  const { scenario, attempts, named } = await runFix(
    lab,
    await scenarioOn(lab, baseline.scenario, fixed.snapshot, fixed.replacement),
    failure,
    willNeedNames(failure, fix),
  );
  findings.attempts = attempts;
  findings.changes = changesBetween(failure, attempts);
  const verdict = verdictOn(failure, attempts);
  const [pass] = attempts;
  if (verdict === 'inconclusive' || !pass) throw cutShort(attempts);
  if (verdict !== 'not-reproduced') return { verdict, scenario };

  if (candidate.kind === 'package') {
    const unfixed = { scenario: baseline.scenario, reading: failure };
    await refuseHollowLibrary(lab, candidate.library, unfixed, { scenario, reading: pass.reading });
  }
  const audit = audited(pass.reading);
  const relapse = await proveNotHollow(lab, {
    ...fix,
    audit,
    audited,
    scenario,
    failure,
    attempts,
    named,
  });
  if (relapse) findings.attempts = [...attempts, relapse];
  return { verdict: relapse ? 'flaky' : verdict, scenario };
}

async function fixedTree(
  lab: Lab,
  baseline: Scenario,
  failure: Reading,
  candidate: Candidate,
): Promise<FixedTree> {
  if (candidate.kind === 'tree') return decidingTree(lab, baseline, failure, candidate.snapshot);
  const { capsule, snapshot: before } = baseline.environment.subject;
  if (candidate.kind === 'package')
    return { snapshot: before, before, replacement: await packLibrary(lab, capsule, candidate.library) };
  return { snapshot: await withPatch(lab, before, candidate.patch), before };
}

/** A fix can change what the command downloads for itself, a version in `pom.xml` for one. */
async function runFix(
  lab: Lab,
  start: Scenario,
  failure: Reading,
  needsNames: boolean,
): Promise<{ scenario: Scenario; attempts: Attempt[]; named?: Attempt }> {
  const series = { label: 'fix', count: attemptsOf(lab.options), failure };
  const naming = needsNames ? namingScenario(start, failure) : null;
  let named: Attempt | undefined;
  const alongside = naming
    ? async (): Promise<void> => {
        named = await runNamingEarly(lab, naming, failure);
      }
    : undefined;
  const attempts = await runSeries(lab, start, { ...series, alongside });
  const lacksDownloads = attempts.every(
    (run) => wasCutOffline(run) && resultOf(failure, run) === 'different-failure',
  );
  const scenario = lacksDownloads ? await withFreshDownloads(lab, start) : null;
  return scenario
    ? { scenario, attempts: await runSeries(lab, scenario, series) }
    : { scenario: start, attempts, named };
}
