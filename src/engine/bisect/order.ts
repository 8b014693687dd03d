// A test that passes alone is spoiled by another. This finds which.
import { seedings } from '../../ecosystems/seeds.js';
import type { TestId } from '../../ecosystems/testing.js';
import { type Failure, NAME_SEPARATOR, type Reading, totalCounts } from '../../failure/index.js';
import { type Scenario, withShellLine } from '../../lab/attempts/scenario.js';
import { runSeries } from '../../lab/attempts/series.js';
import type { Baseline } from '../../lab/baseline/baseline.js';
import type { Lab } from '../../lab/lab.js';
import { type PartialRuns, partialRunsOf } from '../../source/partial-run.js';
import { uniqueBy } from '../../support/collections.js';
import { type Attempt, wholeReadingOf } from '../../verdict/attempts.js';
import { showsFailure } from '../../verdict/chance.js';
import type { TrialReport } from './report.js';
import { findBoundary, minimalFailingSet, type Result } from './search.js';
import { CONFIRMING_RUNS, Flaky } from './trials.js';

/** Runs of the whole search, past which an answer is confirmed only once more. A thousand tests need them all. */
const RUNS_AIMED_AT = 15;

type Test = Pick<Failure, 'name' | 'file'>;

export interface Pollution {
  victim: string;
  /** Mostly one. */
  polluters: string[];
  /** They need not run before the victim: loading them is enough, or running beside it. */
  isOfLoading: boolean;
  command: string;
}

/** Undefined where the first failing test also fails alone, or twin cannot run it alone. */
export async function findPollution(
  lab: Lab,
  baseline: Baseline,
  reports: TrialReport[],
): Promise<Pollution | undefined> {
  const { scenario, attempts, failure } = baseline;
  const [own] = attempts.map(wholeReadingOf);
  const victim = attempts[0]?.reading.failures.find(({ kind }) => kind === 'test');
  const counts = own && totalCounts(own);
  if (!own || !victim || !failure || (counts && counts.passed + counts.failed < 2)) return undefined;
  const { capsule, snapshot } = scenario.environment.subject;
  const invocation = { argv: scenario.conditions.argv, cwd: capsule.command.cwd };
  const runs = await partialRunsOf(snapshot.tree, invocation, victim.tool);
  if (!runs) return undefined;
  const varies = failure.failures.some((each) => each.name === victim.name && each.varies);
  const sought = { ...own, failures: [{ ...victim, varies }] };
  const trials = new OrderTrials(lab, scenario, sought, runs, reports);
  const held = seedings.flatMap(({ name, options }) => {
    const seed = scenario.conditions.seeds?.[name];
    return (seed !== undefined && options?.(seed)) || [];
  });
  if ((await trials.test([victim], held)) !== 'pass') return undefined;

  const listed = leavesOf(await trials.list());
  const at = listed.findIndex((test) => isSameTest(test, victim));
  const isNear = (test: Test): boolean => !runs.isolatesFiles || !test.file || test.file === listed[at]?.file;
  const earlier = listed.slice(0, Math.max(at, 0)).filter(isNear);
  const others = listed.filter((test, index) => index !== at && !earlier.includes(test));
  for (const order of held.length > 0 ? runs.orders : [[]]) {
    const options = [...held, ...order];
    for (const isOfLoading of [false, true]) {
      const arrange = (chosen: Test[]): Test[] => (isOfLoading ? [victim, ...chosen] : [...chosen, victim]);
      const test = (chosen: Test[]): Promise<Result> => trials.test(arrange(chosen), options);
      if (isOfLoading && (others.length === 0 || (await test(others)) !== 'fail')) continue;
      const polluters = await pollutersAmong(isOfLoading ? others : earlier, test);
      if (polluters.length === 0) continue;
      await trials.confirm([arrange(polluters), options], [[victim], held]);
      const command = runs.commandFor(arrange(polluters).map(idOf), options);
      return { victim: labelOf(victim), polluters: polluters.map(labelOf), isOfLoading, command };
    }
  }
  lab.journal.note(`${labelOf(victim)} passes alone, but twin found no tests that make it fail.`);
  return undefined;
}

/** The run of all of them is taken to fail until the search leads to the last, which saves a run. */
async function pollutersAmong(items: Test[], test: (chosen: Test[]) => Promise<Result>): Promise<Test[]> {
  const { failing } = await findBoundary(0, items.length, (length) => test(items.slice(0, length)));
  const suspect = items.slice(failing - 1, failing);
  if (suspect.length === 0 || (await test(suspect)) === 'fail') return suspect;
  const isCaused = (await test(items.slice(0, failing))) === 'fail';
  return isCaused ? minimalFailingSet({ items, cheap: 0, width: 1, test }) : [];
}

/** Runs of some of the tests, each set once. Only the victim's own result counts. */
class OrderTrials {
  private readonly made = new Map<string, TrialReport>();

  constructor(
    private readonly lab: Lab,
    private readonly scenario: Scenario,
    private readonly sought: Reading,
    private readonly runs: PartialRuns,
    private readonly reports: TrialReport[],
  ) {}

  async test(tests: Test[], options: string[]): Promise<Result> {
    const line = this.runs.lineFor(tests.map(idOf), options);
    const others = tests.filter((test) => !this.sought.failures.some((victim) => isSameTest(test, victim)));
    const company = others.length === 1 && others[0] ? labelOf(others[0]) : `${others.length} others`;
    const report =
      this.made.get(line) ??
      (await this.run(line, `the failing test ${others.length === 0 ? 'alone' : `with ${company}`}`)).report;
    if (report.result === 'flaky') throw new Flaky(report.label);
    return report.result;
  }

  async list(): Promise<Reading> {
    const { attempt, report } = await this.run(this.runs.listing, 'all tests, with their names');
    if (report.result === 'pass') throw new Flaky('the failing side');
    return attempt.reading;
  }

  /** Runs the failing and the passing set again in turns, and throws `Flaky` unless each keeps its result. */
  async confirm(...[failing, passing]: [Test[], string[]][]): Promise<void> {
    const sides = [passing, failing].flatMap((side) =>
      side ? this.runs.lineFor(side[0].map(idOf), side[1]) : [],
    );
    const turns = Array.from({ length: CONFIRMING_RUNS - 1 }, () => sides).flat();
    const spent = this.reports.reduce((sum, { runs }) => sum + runs, 0);
    for (const line of turns.slice(0, Math.max(1, RUNS_AIMED_AT - spent))) {
      const report = this.made.get(line) as TrialReport;
      this.lab.journal.startStep(`confirm: ${report.label}`);
      report.runs++;
      if (this.resultOf(await this.attempt(line, report.label)) === report.result) continue;
      report.result = 'flaky';
      throw new Flaky(report.label);
    }
  }

  private async run(line: string, label: string): Promise<{ attempt: Attempt; report: TrialReport }> {
    const elapsed = this.lab.journal.startStep(`trial ${this.reports.length + 1}: ${label}`);
    const attempt = await this.attempt(line, label);
    const result = this.resultOf(attempt);
    const why = attempt.report.keyLines.slice(0, 2).join(' ') || 'the test was not seen to run';
    const report = {
      label,
      result,
      runs: 1,
      durationMs: Math.round(elapsed()),
      ...(result === 'unresolved' && { detail: why }),
    };
    this.made.set(line, report);
    this.reports.push(report);
    return { attempt, report };
  }

  private async attempt(line: string, label: string): Promise<Attempt> {
    const lab = { ...this.lab, journal: this.lab.journal.quiet() };
    const { attempts } = await runSeries(lab, withShellLine(this.scenario, line, { tests: undefined }), {
      label,
      count: 1,
      failure: this.sought,
    });
    return attempts[0] as Attempt;
  }

  private resultOf(attempt: Attempt): Result {
    if (showsFailure(this.sought, attempt)) return 'fail';
    const own = attempt.reading.tests.filter((test) =>
      this.sought.failures.some((victim) => isSameTest(test, victim)),
    );
    return own.some(({ status }) => status === 'passed') && own.every(({ status }) => status !== 'failed')
      ? 'pass'
      : 'unresolved';
  }
}

/** The tests that ran, in their order, without the suites and parents that hold them. */
function leavesOf({ tests }: Reading): Test[] {
  const parents = new Set(
    tests.map(({ file, name }) => `${file} ${name.split(NAME_SEPARATOR).slice(0, -1).join(NAME_SEPARATOR)}`),
  );
  const ran = tests.filter(
    ({ status, file, name }) => status !== 'skipped' && !parents.has(`${file} ${name}`),
  );
  return uniqueBy(ran, ({ file, name }) => `${file} ${name}`);
}

function isSameTest(a: Test, b: Test): boolean {
  return a.name === b.name && (!a.file || !b.file || a.file === b.file);
}

function idOf({ name, file }: Test): TestId {
  return { file, titles: name.split(NAME_SEPARATOR) };
}

function labelOf({ name, file }: Test): string {
  return file && !`.${file}`.endsWith(`.${name.split(NAME_SEPARATOR)[0]}`)
    ? `${file}::${name.replaceAll(NAME_SEPARATOR, '::')}`
    : name;
}
