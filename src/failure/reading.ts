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
}

/** Why twin cannot know: a stable code, and a sentence that says what to do next. */
export interface Reason {
  code: string;
  message: string;
}

export interface Comparison {
  result: 'same-failure' | 'different-failure' | 'passed' | 'hollow-pass';
  /** Why a pass is hollow. */
  reason?: Reason;
  /** Every test that failed was seen to pass under its own name. */
  passedByName: boolean;
  nowPassing: string[];
  newlyFailing: string[];
  changedValues: { test: string; before: string; after: string }[];
}

/** A file that a fix changes. Null stands for a side on which it does not exist. */
export interface FileChange {
  path: string;
  before: string | null;
  after: string | null;
}

export interface Invocation {
  argv: string[];
  env: Record<string, string>;
}
