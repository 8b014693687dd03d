import { sumOf } from '../../output/lines.js';
import { type Hollow, isFromRunner, type Reading } from '../../output/reading.js';
import { swallowsFailure, workingCommands } from './commands.js';
import { areCasesOfOneTest, failingTools, partOf, titleOf, totalCounts } from './names.js';
import { filePassed, type LaterStatus, ranAsMany, ranFewer, type Statuses, testsRun } from './statuses.js';
import { failureStillPrinted } from './still-printed.js';

const NOTHING_RAN =
  /^(?:no (?:tests?|examples|specs)(?: were)? (?:found|executed|ran|run|to run)|(?:ran )?0 (?:tests|examples|specs|runs)\b(?! failed))/i;

/** A hook that kept tests from running, unlike one that comes after them. */
const SETS_UP = /"before (?:all|each)" hook|> setUp(?:Class|Module)$/;
const TOTAL =
  /\b(\d+) (?:tests?|specs?|examples?|runs?)(?:, \d|$)|^\W*(?:Total(?: tests)?|[Tt]ests)(?: run)?:? +(\d+)(?:, [A-Z]|\W*$)/;

const HOLLOW_STATUSES: Partial<Record<LaterStatus, Hollow['code']>> = {
  failed: 'failure-still-printed',
  skipped: 'test-skipped',
  'expected-failure': 'test-expected-to-fail',
  missing: 'test-missing',
};

/** Why a run that exited 0 does not show that the failure is gone, going by its output alone. */
export function whyHollow(before: Reading, after: Reading, statuses: Statuses): Hollow | undefined {
  const printed = failureStillPrinted(before, after);
  if (printed !== undefined) return hollow('failure-still-printed', printed);
  const marked = statuses.filter(({ later }) => later !== 'missing');
  return (
    statusReason(marked) ??
    runnerReason(before, after) ??
    statusReason(statuses) ??
    coverageReason(before, after, statuses) ??
    snapshotReason(before, after) ??
    scriptReason(before, after) ??
    unknownRunnerReason(before, after)
  );
}

/** Where no test was edited, what looks like a new name is a similar test that was there all along. */
export function replacedBySibling(before: Reading, after: Reading, statuses: Statuses): Hollow | undefined {
  // A title can also change with a value that the code gives it, and then as many tests run.
  if (testsRun(before) !== undefined && ranAsMany(before, after)) return undefined;
  const isStillThere = (name: string): boolean =>
    after.tests.some((test) => titleOf(test.name) === titleOf(name) || areCasesOfOneTest(test.name, name));
  const lost = statuses.find(({ later, failure }) => later === 'renamed' && !isStillThere(failure.name));
  return lost && hollow('test-missing', lost.failure.name);
}

function statusReason(statuses: Statuses): Hollow | undefined {
  for (const { failure, later } of statuses) {
    const code = HOLLOW_STATUSES[later];
    if (code) return hollow(code, failure.name);
  }
  return undefined;
}

function runnerReason(before: Reading, after: Reading): Hollow | undefined {
  const ranNothing = after.runners.every(({ counts, files }) =>
    counts ? counts.passed <= 0 : files?.length === 0,
  );
  const wasBuildError =
    !before.failures.some(isFromRunner) && before.failures.some(({ kind }) => kind === 'diagnostic');
  if (after.runners.length > 0 && ranNothing && !wasBuildError) return hollow('no-tests-ran');
  const lost = before.runners.find(({ tool, counts, quiet }) => {
    const successors = after.runners.filter(
      (runner) => runner.tool === tool || !before.runners.some((old) => old.tool === runner.tool),
    );
    return !quiet && !successors.some((runner) => runner.counts || !counts);
  });
  if (lost) return hollow('runner-missing', lost.tool);
  const failedToLoad = before.runners.length === 0 && before.failures.some(isFromRunner);
  return failedToLoad && after.runners.length === 0 ? hollow('runner-missing', 'the test runner') : undefined;
}

/** Each runner answers for its own tests: a later one that now gets to run makes up for none. */
function coverageReason(before: Reading, after: Reading, statuses: Statuses): Hollow | undefined {
  const tools = failingTools(before);
  if (tools.length === 0) return countReason(before, after, statuses);
  return tools
    .map((tool) => {
      const [old, now] = [partOf(before, tool), partOf(after, tool)];
      return (
        setUpReason(old, now) ??
        countReason(
          old,
          now,
          statuses.filter(({ failure }) => failure.tool === tool),
        )
      );
    })
    .find(Boolean);
}

/** Where names are not printed, the counts must leave no room for the failing test to be gone. */
function countReason(before: Reading, after: Reading, statuses: Statuses): Hollow | undefined {
  const unknown = statuses.filter(({ later }) => later === 'unknown');
  if (unknown.length === 0 && !before.partial && statuses.length > 0) return undefined;
  const gone = unknown.find(({ failure }) => filePassed(failure.file, after) === false);
  if (gone) return hollow('test-missing', gone.failure.name);
  if (ranFewer(before, after))
    return hollow('fewer-tests', `${testsRun(after)} tests ran where ${testsRun(before)} did`);
  const [skippedBefore, skippedAfter] = [before, after].map((reading) => totalCounts(reading)?.skipped);
  // A runner that stopped at the failure never came to the later skipped tests.
  const isFullRun = testsRun(after) === testsRun(before);
  if (unknown.length > 0 && isFullRun && (skippedAfter ?? 0) > (skippedBefore ?? Infinity)) {
    return hollow('fewer-tests', `${skippedAfter} tests are skipped where ${skippedBefore} were`);
  }
  return undefined;
}

function setUpReason(before: Reading, after: Reading): Hollow | undefined {
  const passedNow = totalCounts(after)?.passed ?? Infinity;
  const idle = before.failures.find(({ kind, name, file }) => {
    if (kind !== 'load' && kind !== 'hook') return false;
    const gained = passedNow - (testsRun(before) ?? 0);
    return filePassed(file, after) === false || gained < (kind === 'load' || SETS_UP.test(name) ? 1 : 0);
  });
  return idle && hollow('file-runs-no-tests', idle.name || 'a test file');
}

function snapshotReason(before: Reading, after: Reading): Hollow | undefined {
  const failure = before.failures.find(({ detail }) => detail.some((line) => /snapshot/i.test(line)));
  const wasRewritten = after.runners.some(({ wroteSnapshots }) => wroteSnapshots);
  return failure && wasRewritten
    ? hollow('expects-wrong-value', `the snapshot of ${failure.name} was written anew`)
    : undefined;
}

/** Without a runner's report, the script that the package manager announces is all there is to check. */
function scriptReason(before: Reading, after: Reading): Hollow | undefined {
  if (before.scripts.length === 0 || (before.failures.some(isFromRunner) && totalCounts(after)))
    return undefined;
  if (after.scripts.length === 0 && after.ending.length === 0)
    return hollow('runner-missing', before.scripts.at(-1));
  const added = after.scripts.filter((script) => !before.scripts.includes(script));
  const swallowing = before.scripts.some(swallowsFailure) ? undefined : added.find(swallowsFailure);
  if (swallowing) return hollow('exit-overridden', swallowing);
  const isIdle =
    added.length > 0 &&
    after.scripts.flatMap(workingCommands).length < before.scripts.flatMap(workingCommands).length;
  return isIdle && added.some((script) => workingCommands(script).length === 0)
    ? hollow('command-changed', added.at(-1))
    : undefined;
}

/** A runner that no reader knows still says, in the usual words, that it skipped tests or found none. */
function unknownRunnerReason(before: Reading, after: Reading): Hollow | undefined {
  if (before.runners.length > 0 || after.runners.length > 0) return undefined;
  if (
    after.ending.some((line) => NOTHING_RAN.test(line)) &&
    !before.ending.some((line) => NOTHING_RAN.test(line))
  )
    return hollow('no-tests-ran');
  const [was, now] = [before, after].map(statedTotal);
  if (was && now && now < was) return hollow('fewer-tests', `${now} tests ran where ${was} did`);
  const skipped = ({ ending }: Reading): number =>
    sumOf(ending, /\b(\d+) (?:tests? )?(?:skip|pending|disabled|ignored)/) +
    sumOf(ending, /\b(?:Skipped|Pending|Ignored): +(\d+)/);
  const wasCounted = before.ending.some((line) =>
    /\b\d+ (?:tests?|examples?|runs?|specs?|passed)\b|\b(?:Tests|Passed): +\d/.test(line),
  );
  return wasCounted && skipped(after) > skipped(before)
    ? hollow('fewer-tests', `${skipped(after)} tests are skipped where ${skipped(before)} were`)
    : undefined;
}

function statedTotal({ ending }: Reading): number | undefined {
  const [, first, second] = ending.map((line) => TOTAL.exec(line)).findLast(Boolean) ?? [];
  return Number(first ?? second) || undefined;
}

function hollow(code: Hollow['code'], subject = ''): Hollow {
  return { code, subject };
}
