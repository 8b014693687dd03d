import { type Reading, withMarksOf, withVaryingValues } from '../failure/index.js';
import { memoisePair } from '../support/memoise-pair.js';
import { type Attempt, resultOf } from './attempts.js';
import type { Edit, FixFacts } from './fix-facts.js';
import type { Reason } from './reasons.js';

/** All that the judge knows. It is plain data, and is stored with the run. */
export interface Evidence {
  question: Question;
  /** The failure in the capsule. */
  recorded: Reading;
  start: Start;
  /** What the runs hold, to make the failure steady. Null where twin has looked, and found nothing. */
  trigger?: Trigger | null;
  applied?: AppliedFix | Failed;
  fix?: FixFacts;
  /** Null when the command leaves out no test that can reach the changed files. */
  related?: RelatedTests | null;
  /** The other releases to check on, each as `node 18.20.8`. */
  runtimes?: string[] | Failed;
  /** For a change with no capsule: what the project's other tests showed. */
  suite?: { holds: string; notCovered?: string[] };
  /** By `keyOfRun`. */
  runs: Record<string, Series | Failed>;
}

/** What the caller asked. */
export interface Question {
  attempts: number;
  testAtFault: boolean;
  /** What runs beside the command. `stages` counts the commands that a wider one chains. */
  wider: { kind: 'none' } | { kind: 'related' } | { kind: 'also'; stages: number };
  checksRuntimes?: boolean;
  /** For the survey of a change: the tests and the command that the caller named. */
  tests?: string[] | undefined;
  isCommandGiven?: boolean;
}

/** The state without the fix. */
export interface Start {
  /** The later commit that it is, where the project has moved on. */
  base?: string | undefined;
  /** Part of the reporter's diff is lost. */
  isIncomplete: boolean;
  /** The fix is a whole tree that does not hold that diff. */
  fixLacksDiff: boolean;
  /** The reporter's zone, locale and variables that are not a project's defaults, in words. */
  unusual: string[];
  hasUnusualZone: boolean;
  /** An earlier verdict saw the failure come and go. */
  wasUnsteady?: boolean;
}

export interface Trigger {
  kind: 'seed' | 'load';
  /** They complete "It ran with". */
  words: string;
}

export interface AppliedFix {
  /** It only edits existing source files, so the same tests exist with it as without. */
  isPlainEdit: boolean;
  /** Code files whose part of the reporter's diff the failure needs, and that no longer takes it. */
  droppedDiff: string[];
}

export interface RelatedTests {
  /** Empty where twin cannot tell which tests the command leaves out. */
  files: string[];
}

export interface Failed {
  failed: Reason;
}

export interface Series {
  attempts: Attempt[];
  /** Attempts that ran beside others, did not pass, and were run again alone. */
  crowded?: Attempt[];
  /** All were remembered from earlier verdicts. */
  cached?: boolean;
  /** The budget ended a sample short of its count. */
  isOverBudget?: boolean;
}

export type Experiment =
  | { kind: 'apply-fix'; withReporterDiff: boolean }
  | { kind: 'read-fix' }
  | { kind: 'find-related' }
  | { kind: 'find-runtimes' }
  | { kind: 'make-steady' }
  | RunExperiment;

export interface RunExperiment {
  kind: 'run';
  /**
   * - `commit`: the capsule's, without the reporter's diff.
   * - `original-checks`: the fixed code under the checks from before the fix.
   * - `original-settings`: the fixed code and tests, under the runner's settings from before the fix.
   * - `new-checks`: the unfixed code under the fix's checks.
   */
  tree: 'unfixed' | 'commit' | 'fixed' | 'original-checks' | 'original-settings' | 'new-checks';
  /** Made in the fixed tree, before any checks are put back. */
  alteration?: { name: string; edits: Edit[] };
  /**
   * - `named`: the captured one, with the runner naming each test where twin knows how.
   * - `narrowed`: the same on the failing tests' files alone, where twin knows how.
   * - `wider`: the related tests, or the caller's wider command.
   * - `suite`: all of the project's tests, where the failure is judged on a part of them.
   * - `changed`, `failing`: the test files that a change edits, or that fail at its base, where twin can run those alone.
   */
  command: 'captured' | 'named' | 'narrowed' | 'wider' | 'suite' | 'changed' | 'failing';
  /** One of the evidence's `runtimes`. */
  runtime?: string;
  /** One of the commands that the wider one chains. */
  stage?: number;
  /** `fresh` is the reporter's without the trigger. */
  conditions: 'reporter' | 'fresh' | 'defaults' | 'far-east' | 'far-west';
  count: number;
  /** Recent runs count toward it, and the budget may end it early. */
  isSample?: boolean;
  /** The count is besides the whole run with the fix. Where the two are one command, that run is its first. */
  addsToWhole?: boolean;
  /** One of several runs may as well name its tests. */
  nameOne?: boolean;
}

export function run(tree: RunExperiment['tree'], rest: Partial<RunExperiment> = {}): RunExperiment {
  return { kind: 'run', tree, command: 'captured', conditions: 'reporter', count: 1, ...rest };
}

export type Elsewhere = Exclude<RunExperiment['conditions'], 'reporter' | 'fresh'>;

export function isElsewhere(conditions: RunExperiment['conditions']): conditions is Elsewhere {
  return conditions !== 'reporter' && conditions !== 'fresh';
}

export function keyOfRun({ tree, alteration, command, stage, conditions, runtime }: RunExperiment): string {
  return [tree, alteration?.name, command, stage, conditions, runtime]
    .filter((part) => part !== undefined)
    .join(' / ');
}

/** The attempts made so far, whatever became of them. */
export function seriesOf({ runs }: Evidence, experiment: RunExperiment): Series {
  const series = runs[keyOfRun(experiment)];
  return series && 'attempts' in series ? series : { attempts: [] };
}

/** The failure to cure. The baseline's own output is whole and unredacted, where the capsule's may be neither. */
export function failureOf(evidence: Evidence): Reading {
  return failureIn(evidence.recorded, seriesOf(evidence, run('unfixed')).attempts);
}

const failureIn = memoisePair((captured: Reading, baseline: Attempt[]): Reading => {
  const recorded = withVaryingValues(
    captured,
    baseline.map(({ reading }) => reading),
  );
  const own = baseline.find((attempt) => resultOf(recorded, attempt) === 'same-failure')?.reading;
  return own ? withMarksOf(own, recorded) : recorded;
});

/** Whether a few runs a side could be luck. Load only ever makes a failure likelier. */
export function isUnsteady(evidence: Evidence): boolean {
  const { trigger, start } = evidence;
  const failure = failureOf(evidence);
  const isMixed = seriesOf(evidence, run('unfixed')).attempts.some(
    (attempt) => !['same-failure', 'unfinished'].includes(resultOf(failure, attempt)),
  );
  return isMixed || (trigger ? trigger.kind === 'load' : start.wasUnsteady === true);
}
