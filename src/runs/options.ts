import type { Capsule } from '../capsule/schema.js';

/** What replay, verify and bisect share. Host paths are absolute, or relative to `cwd`. */
export interface RunOptions {
  /** The user's current clone, a source of commits and of `twin.json`. Without it no host folder is read. */
  cwd?: string;
  /** A URL or a path. */
  repo?: string;
  attempts?: number;
  env?: Record<string, string>;
  setup?: string;
  before?: string;
  /** conda-forge packages to put on every machine, such as `libpng` or `ruby=3.3`. */
  conda?: string[];
  registryAuth?: boolean;
  pin?: boolean;
  /** `auto`, `now`, `capture` or an ISO time. */
  clock?: string;
  timeoutMinutes?: number;
  /** For runs beyond the attempts: related tests, and other values of the factors. */
  budgetSeconds?: number;
  /** The failing tests that count. By default, all do. */
  tests?: string[];
  backend?: string;
  allowHost?: string[];
  cache?: boolean;
  /** Sent by the host when it fetches commits from these HTTPS URLs, and to no other repository. */
  gitAuth?: { repositories: string[]; token: string };
}

export interface ReplayOptions extends RunOptions {
  ref?: string;
  keep?: boolean;
}

export interface BisectOptions extends RunOptions {
  /** A passing capsule. Without one, the project's own defaults are the passing side. */
  good?: Capsule;
  /** Keeps the failing side's toolchains and packages, so that no trial needs an install. */
  keepsInstall?: boolean;
  /** How the suggested `twin replay` command names the failing capsule. */
  capsuleName?: string;
  /** Another commit for the failing side, taken as the whole tree. */
  ref?: string;
  /** A commit that passes. The search is then among the commits since. */
  since?: string;
}

/** An environment that is known only by its description. */
export interface ReconstructOptions extends RunOptions {
  argv: string[];
  /** Defaults to the repository's `HEAD`. */
  ref?: string;
  /** Where the command runs, from the repository's root. */
  directory?: string;
  /** Such as `node@18.12`. A partial version is a range. */
  runtimes?: string[];
  patch?: string | Uint8Array;
}

export type Fix =
  | { kind: 'patch'; patch: string | Uint8Array }
  /** `repo` names a fork that holds this commit only. */
  | { kind: 'ref'; ref: string; repo?: string }
  | { kind: 'worktree'; folder: string }
  | { kind: 'package'; name: string; path: string };

export interface VerifyOptions extends RunOptions {
  fix: Fix;
  base?: string;
  also?: string;
  /** False leaves out the tests that can reach the changed files. */
  related?: boolean;
  /** The caller says that the test was wrong, not the code. */
  testAtFault?: boolean;
  /** Also check the oldest and the newest runtimes that the project supports. */
  across?: boolean;
  /** Others to check on, such as `node@18`. */
  runtimes?: string[];
}

/** A change with no capsule. By default its base is where it left the default branch. */
export interface ChangeOptions extends VerifyOptions {
  /** Runs in `cwd`. By default, the project's own tests. */
  command?: string[];
  /** The project's tests as its settings name them. They run in the repository's root. */
  projectCommand?: string[];
  isChange?: boolean;
}

export type AnyOptions = RunOptions &
  Partial<Pick<ChangeOptions, 'fix' | 'base' | 'also' | 'command' | 'isChange'>>;

export function attemptsOf(options: RunOptions): number {
  return options.attempts ?? 3;
}

export function budgetMsOf(options: RunOptions): number {
  return (options.budgetSeconds ?? 120) * 1000;
}
