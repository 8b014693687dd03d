import type { Failure, Invocation, Reading, RunnerSummary, TestResult } from './reading.js';

/** A failure as a tool printed it. `readRun` removes what varies between runs. */
export interface Finding extends Omit<Failure, 'sites' | 'values'> {
  /** The lines in which to look for source positions. The default is `detail`. */
  trace?: string[];
  /** The tool says only that it failed, so any exception in the output may be why. */
  causeUnknown?: boolean;
  /** What a test that is a program of its own printed. Whatever failure that shows joins the detail. */
  printed?: string[];
}

export interface Findings {
  failures: Finding[];
  tests?: TestResult[];
  runner?: RunnerSummary;
  /** For a runner of programs: the output without theirs, which is all that later readers get. */
  rest?: string[];
}

/** Reads one tool's part of an output that may hold several. */
export interface Reader {
  /** What starts its own lines, and looks like a task's label. */
  prefix?: string;
  /** Lines that belong to a failure. An excerpt keeps them with the lines around. */
  opens: RegExp;
  /** The other lines that `read` needs, such as passing tests and totals. */
  reports?: RegExp;
  /** Null if the tool is not in this output. */
  read(lines: string[]): Findings | null;
  /** It starts other runners, and so reads before them. */
  runsPrograms?: boolean;
}

/** An exception or a panic that starts at this line, and how many lines it takes. */
export type CrashReader = (lines: string[], index: number) => { finding: Finding; length: number } | null;

/** The same run, with a runner printing every test's name. Null where there is no safe way. */
export type Naming = (run: Invocation, before: Reading) => Invocation | null;

/** What one language's tools print. */
export interface Output {
  readers: Reader[];
  crash?: CrashReader;
  /** By runner. */
  naming?: Record<string, Naming>;
  /** What its package managers and its runtime say around a command. It varies with their versions. */
  wrapperLines?: RegExp[];
  /** Matches a path of its libraries or its runtime. */
  libraryPath?: RegExp;
  /** Matches a frame of a stack that names no path, and is not the project's. */
  libraryFrame?: RegExp;
  /** The folder of installed packages, above which a path says nothing. */
  packagesFolder?: string;
  /** The lines that announce a script: the banner, and the command in a group. */
  scripts?: { banner: RegExp; line: RegExp };
  /** A line that wraps a task's own in an event. */
  unwrap?(line: string): { label: string; text: string } | undefined;
}

export function crash(detail: string[]): Finding {
  return { kind: 'crash', name: '', detail };
}

export function diagnostic(file: string, line: string | undefined, detail: string[]): Finding {
  return { kind: 'diagnostic', name: file, file, detail, trace: line ? [`${file}:${line}`] : [] };
}
