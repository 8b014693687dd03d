import type { Capsule } from '../../capsule/schema.js';
import { installableNames } from '../../ecosystems/toolchains.js';
import type { Reading } from '../../failure/index.js';
import { scenarioFor } from '../../lab/attempts/scenario.js';
import { widthFor } from '../../lab/attempts/series.js';
import { type Baseline, failuresIn, isSteady, type Search } from '../../lab/baseline/baseline.js';
import { findFailure, pursueFailure } from '../../lab/baseline/find.js';
import { cluesFor } from '../../lab/clues.js';
import { type Lab, withLab } from '../../lab/lab.js';
import { LabFailure } from '../../lab/lab-failure.js';
import { reporterState } from '../../lab/reporter-state.js';
import type { BisectOptions } from '../../runs/options.js';
import type { RunContext } from '../../runs/progress.js';
import { capturedCommit, commitAt, type Snapshot } from '../../source/snapshot.js';
import type { Tree } from '../../source/tree.js';
import { usageError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import { capturedFailure } from '../captured-failure.js';
import { findGaps, notesOn } from '../notes.js';
import { suspectsAndRequest } from '../suspects.js';
import { type Candidate, candidatesBetween, sideWith } from './candidates.js';
import { answerOnChance, answerOnOrder, seedAsCause } from './chance.js';
import { findPassingSide, nothingPasses } from './first-pass.js';
import { answerSince, resolveSince } from './history.js';
import { narrow } from './narrow.js';
import { findPollution } from './order.js';
import { type Ends, sidesOfCapsule, sidesOfDefaults } from './passing-sides.js';
import type { BisectReport } from './report.js';
import { minimalFailingSet } from './search.js';
import { type Side, sideOf } from './side.js';
import { CONFIRMING_RUNS, Flaky, Trials } from './trials.js';
import { untriedBetween } from './untried.js';
import { type Answer, causeSentence, labelOf, replayCommandFor, type WordedCause } from './wording.js';

const FAILING_SIDE = 'the failing side';

interface Bisection {
  lab: Lab;
  options: BisectOptions;
  failure: Reading;
  found: { trials?: Trials; candidates: number; tree?: Tree };
}

interface Reproduction {
  ends: Ends;
  trials: Trials;
  baseline: Baseline;
  since: string | undefined;
}

/** Finds the smallest set of differences that turns a passing environment into the failing one. */
export async function bisect(
  capsule: Capsule,
  options: BisectOptions,
  context: RunContext,
): Promise<BisectReport> {
  const failure = capturedFailure(capsule, options.tests);
  if (!failure)
    throw usageError(
      'the capsule recorded a passing run; there is no failure to bisect',
      'Give the failing capsule first.',
    );
  if (options.good?.command.outcome === 'fail')
    throw usageError(
      'the --good capsule recorded a failing run',
      'Capture a passing run, or leave --good out.',
    );
  return withLab(capsule, options, context, async (lab) => {
    const bisection: Bisection = { lab, options, failure, found: { candidates: 0 } };
    const {
      verdict,
      summary,
      minimal = [],
      untried = [],
      failingCommand,
    } = await answer(bisection, capsule).catch(endedEarly);
    const { trials, candidates, tree } = bisection.found;
    const gaps = await findGaps(lab, capsule, tree);
    return {
      ...(verdict === 'not-reproduced' && suspectsAndRequest(capsule, gaps)),
      verdict,
      summary: printable(summary),
      minimal: minimal.map(({ words, sentence, ...cause }) => cause),
      replayCommand: replayCommandFor(minimal, options.capsuleName ?? 'twin-capsule.json'),
      failingCommand: failingCommand && printable(failingCommand),
      candidates,
      untried: [
        ...untried,
        ...untriedBetween(options.good, capsule, Object.keys(options.env ?? {}), await installableNames()),
      ],
      trials: trials?.reports ?? [],
      runId: context.runId,
      backend: lab.backend.name,
      steps: lab.journal.steps,
      notes: notesOn(lab, failure, gaps),
    };
  });
}

function endedEarly(error: unknown): Answer {
  if (error instanceof LabFailure)
    return { verdict: 'setup-failed', summary: `twin could not bisect: ${error.message}` };
  if (!(error instanceof Flaky)) throw error;
  return {
    verdict: 'flaky',
    summary: `The failure is flaky: runs of one environment (${error.message}) disagree, so no cause can be named.`,
  };
}

async function answer(bisection: Bisection, capsule: Capsule): Promise<Answer> {
  const { lab, options } = bisection;
  const goodCommit = options.good && (await capturedCommit(lab, options.good));
  const reproduction = await reproduce(bisection, capsule);
  const { ends, trials, baseline, since } = reproduction;
  if (failuresIn(baseline) === 0) {
    await trials.confirm(ends.bad, FAILING_SIDE, CONFIRMING_RUNS);
    const summary =
      'The failure did not reproduce in the rebuilt environment, so there is no failing side to search from. The suspects say what twin lacks.';
    return { verdict: 'not-reproduced', summary };
  }
  if (since && isSteady(baseline)) return answerSince(lab, trials, ends.bad, since);
  if (baseline.contrast || !isSteady(baseline)) return answerOnChance(baseline, trials);
  try {
    return await findCause(bisection, reproduction, goodCommit);
  } catch (error) {
    if (!(error instanceof Flaky) || options.keepsInstall) throw error;
    // The first run failed by luck, so nobody has looked for a trigger yet.
    const pursued = await pursueFailure(lab, baseline, searchOf(options));
    if (isSteady(pursued) && !pursued.contrast) throw error;
    return answerOnChance(pursued, trials);
  }
}

/** The order of tests costs one run to rule out, so it goes first, unless the user brought a passing side. */
async function findCause(
  bisection: Bisection,
  { ends, trials, baseline }: Reproduction,
  goodCommit?: Snapshot,
): Promise<Answer> {
  const { lab, options } = bisection;
  const { good } = options;
  const byOrder = async (): ReturnType<typeof findPollution> =>
    options.keepsInstall ? undefined : findPollution(lab, baseline, trials.reports);
  const early = good ? undefined : await byOrder();
  const ofOrder = early && answerOnOrder(early, await seedAsCause(trials, ends.bad));
  if (ofOrder) return ofOrder;
  const sameCommit = goodCommit?.commit === ends.bad.commit.commit;
  if (good && !sameCommit)
    lab.journal.note("The failing tests were carried to the passing capsule's commit.");
  const sides =
    good && goodCommit
      ? sidesOfCapsule(lab, ends, good, sameCommit ? ends.bad.commit : goodCommit)
      : sidesOfDefaults(lab, ends, options.keepsInstall);
  const first = await findPassingSide(lab, trials, ends, sides, good);
  bisection.found.candidates = first.candidates;
  if (first.side) return search(bisection, trials, await atOwnTime(trials, ends, first.side), first.side);
  const late = answerOnOrder(good && (await byOrder()), await seedAsCause(trials, ends.bad));
  return late ?? nothingPasses(trials, first, good !== undefined);
}

function searchOf({ attempts = 1, keepsInstall }: BisectOptions): Search {
  return { label: 'failing side', count: attempts, holdsSeed: true, repeats: !keepsInstall };
}

async function reproduce(
  { lab, options, failure, found }: Bisection,
  capsule: Capsule,
): Promise<Reproduction> {
  const { ref } = options;
  const anchor = await lab.journal.sourceStep(() =>
    ref === undefined ? capturedCommit(lab, capsule) : commitAt(lab, capsule, ref),
  );
  const since = options.since === undefined ? undefined : await resolveSince(capsule, anchor, options.since);
  const failing =
    ref === undefined
      ? capsule
      : { ...capsule, files: [], repo: capsule.repo && { ...capsule.repo, diff: '' } };
  const { snapshot } = await reporterState(lab, failing, anchor);
  found.tree = snapshot.tree;
  const start = await scenarioFor(lab, { capsule: failing, snapshot, captured: snapshot, anchor });
  const baseline = await findFailure(lab, start, failure, searchOf(options));
  const { scenario, attempts } = baseline;
  const { argv, cwd, before, tests, excused, timeoutMs, network, ...situation } = scenario.conditions;
  const side = sideOf(failing, anchor, situation);
  const clues = await cluesFor(lab, failing, snapshot.tree, attempts);
  const trials = new Trials(lab, failing, baseline.failure ?? failure, { side, scenario });
  trials.add(side, FAILING_SIDE, scenario, attempts);
  found.trials = trials;
  return {
    ends: { failing, bad: side, clues, used: [...scenario.environment.toolchains.keys()] },
    trials,
    baseline,
    since,
  };
}

/** When the date matters and today happens to fail too, name the reporter's date, which will stay true. */
async function atOwnTime(trials: Trials, ends: Ends, good: Side): Promise<Ends> {
  if (good.clock === null || ends.bad.clock !== null) return ends;
  const bad = { ...ends.bad, clock: new Date(ends.failing.createdAt).toISOString() };
  return (await trials.test(bad, `${FAILING_SIDE} at its time of capture`)) === 'fail'
    ? { ...ends, bad }
    : ends;
}

async function search(
  { lab, options, failure }: Bisection,
  trials: Trials,
  ends: Ends,
  good: Side,
): Promise<Answer> {
  const items = candidatesBetween(good, ends.bad, ends.failing, ends.used);
  const trialOf = (chosen: Candidate[]): [Side, string] => [
    sideWith(ends.bad, items, chosen),
    labelOf(chosen),
  ];
  const cheap = items.filter((item) => !item.needsInstall).length;
  const width = widthFor(lab, lab.system.cpus, failure);
  const set = await minimalFailingSet({
    items,
    cheap,
    width,
    test: (chosen) => trials.test(...trialOf(chosen)),
  });
  await trials.confirm(...trialOf(set), CONFIRMING_RUNS);
  const minimal: WordedCause[] = [];
  for (const member of set) {
    const rest = set.filter((other) => other !== member);
    const isNeeded = (await trials.confirm(...trialOf(rest), CONFIRMING_RUNS)) === 'pass';
    if (!isNeeded)
      lab.journal.note(
        `Without ${labelOf([member])} the command fails in another way or cannot be set up, so its part is not certain.`,
      );
    // With one capsule the other runtime was twin's own choice, and a bad choice is no cause.
    const isOwnChoice = !options.good && member.category === 'runtime' && rest.length > 0;
    if (!isNeeded && isOwnChoice && (await trials.confirm(...trialOf([member]), CONFIRMING_RUNS)) === 'pass')
      continue;
    minimal.push(await narrow(lab, trials, trialOf(set)[0], member));
  }
  return { verdict: 'found', summary: causeSentence(minimal), minimal };
}
