/** One run of a command, as `readRun` takes it. */
export interface Run {
  exitCode: number | null;
  signal?: string | null | undefined;
  output: string;
  /** The output is only the end of what was printed. */
  partial?: boolean | undefined;
  /** The project's absolute path in that run. */
  root?: string | undefined;
}

/** What a run's output says. Plain data, safe to store as JSON. */
export interface Reading {
  exitCode: number | null;
  signal: string | null;
  /** Null for a run that exited 0. */
  signature: string | null;
  keyLines: string[];
  /** Some failures may be in a part of the output that is not known. */
  partial: boolean;
  /** Empty for a failure that printed nothing: only its exit code identifies it. */
  failures: Failure[];
  tests: TestResult[];
  runners: RunnerSummary[];
  /** The package scripts that a package manager announced, in order. */
  scripts: string[];
  /** The last lines, without what varies between runs. */
  ending: string[];
}

/**
 * - `test`: a test failed.
 * - `load`: a file or package failed before its tests could run.
 * - `hook`: set-up or tear-down failed.
 * - `diagnostic`: an error from a compiler or linter.
 * - `crash`: an exception, panic or sanitizer report that ended a process.
 * - `exception`: one that was printed, and may have been handled.
 * - `error-line`: a line of an unknown tool that reads as an error.
 * - `output`: any other line, where nothing better explains the failure.
 */
type FailureKind = 'test' | 'load' | 'hook' | 'diagnostic' | 'crash' | 'exception' | 'error-line' | 'output';

export interface Failure {
  kind: FailureKind;
  /** The test runner that reported it. */
  tool?: string | undefined;
  /** A test's name, after its suites, joined by ` > `. A file's name for `load` and `diagnostic`. */
  name: string;
  /** The file, class or package, where the tool names one. */
  file?: string | undefined;
  /** The message and values. */
  detail: string[];
  /** Detail that only some reporters print. It counts when both runs have it. */
  extra?: string[] | undefined;
  /** The detail stops short of its end. */
  cut?: boolean | undefined;
  /** Its first lines may have come before the start of the output that is known. */
  startUnknown?: boolean | undefined;
  /** The reporter left the suites out of the name. */
  suitesUnknown?: boolean | undefined;
  /** It is an assertion whose test's name is lost. Its own title is the first line of its detail. */
  testUnknown?: boolean | undefined;
  values?: Values | undefined;
  /** Its values differ between runs of the same code, so only its assertion identifies it. */
  varies?: boolean | undefined;
  /** The project's own lines that the failure points at. */
  sites: Site[];
}

export interface Values {
  actual: string;
  expected: string;
}

export interface Site {
  file: string;
  line: number;
}

export interface TestResult {
  tool?: string | undefined;
  name: string;
  file?: string | undefined;
  status: 'passed' | 'failed' | 'skipped' | 'expected-failure';
  /** The test passes by panicking, or is only compiled. */
  inverted?: boolean | undefined;
}

export interface Counts {
  passed: number;
  failed: number;
  /** Skipped, filtered out, still to do, or expected to fail. */
  skipped: number;
}

export interface RunnerSummary {
  tool: string;
  counts?: Counts | undefined;
  /** The files, classes or packages in which tests passed, if the runner lists them. */
  files?: string[] | undefined;
  /** The files that it reports as passing, although they ran no test. */
  idleFiles?: string[] | undefined;
  /** The files whose failing tests it quotes. Once they pass, it prints only the file's name. */
  wrappedFiles?: string[] | undefined;
  /** As it was run, this runner prints nothing recognisable when all tests pass. */
  quiet?: boolean | undefined;
  /** Its totals count assertions or suites too, so they cannot be held against the tests that it names. */
  countsMore?: boolean | undefined;
  wroteSnapshots?: boolean | undefined;
}

/** Why a run that exited 0 does not show that the failure is gone. */
export interface Hollow {
  code:
    | 'failure-still-printed'
    | 'no-tests-ran'
    | 'runner-missing'
    | 'test-skipped'
    | 'test-expected-to-fail'
    | 'test-missing'
    | 'file-runs-no-tests'
    | 'fewer-tests'
    | 'expects-wrong-value'
    | 'exit-overridden'
    | 'command-changed';
  /** The test, file or line at fault. */
  subject: string;
}

export interface Comparison {
  result: 'same-failure' | 'different-failure' | 'passed' | 'hollow-pass';
  hollow?: Hollow;
  /** Every test that failed was seen to pass under its own name. */
  passedByName: boolean;
  nowPassing: string[];
  newlyFailing: string[];
  changedValues: { test: string; before: string; after: string }[];
}

export interface Invocation {
  argv: string[];
  env: Record<string, string>;
}

export const NAME_SEPARATOR = ' > ';

export function isFromRunner({ kind }: { kind: FailureKind }): boolean {
  return kind === 'test' || kind === 'load' || kind === 'hook';
}
