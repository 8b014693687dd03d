// The arguments of replay, verify and bisect, as data. The command line and MCP each spell them their own way.
import { MAX_ATTEMPTS, MAX_BUDGET_SECONDS, MAX_TIMEOUT_MINUTES } from '../runs/option-limits.js';

/** `value` is what a usage line calls the value. `flag` is the option's name, where that is not the argument's. */
export type Argument = { help: string; flag?: string } & (
  | { kind: 'flag' }
  | { kind: 'text' | 'list'; value: string }
  | { kind: 'whole' | 'number'; value: string; max: number }
);

export type Arguments = Record<string, Argument>;

interface ValueByKind {
  flag: boolean;
  text: string;
  list: string[];
  whole: number;
  number: number;
}

export type Values<All extends Arguments> = {
  [Name in keyof All]?: ValueByKind[All[Name]['kind']] | undefined;
};

const flag = (help: string) => ({ kind: 'flag' as const, help });
const text = (value: string, help: string) => ({ kind: 'text' as const, value, help });
const list = (value: string, help: string) => ({ kind: 'list' as const, value, help });

export const runArguments = {
  attempts: { kind: 'whole', value: 'n', max: MAX_ATTEMPTS, help: 'runs of the command (default: 3)' },
  repo: text('url or path', 'holds the commit (default: this clone, or the remote)'),
  env: list('NAME=value', 'a variable, as NAME=value'),
  setup: text('command', 'shell text run after the install or a fix: a build'),
  before: text('command', 'shell text run first in each attempt: a database'),
  conda: list('package', 'add from conda-forge: ruby=3.3'),
  registryAuth: flag("use the user's private registry login"),
  noPin: flag("the lockfile's versions, not the capsule's"),
  clock: text('when', 'auto (default), now, capture or an ISO time'),
  timeout: {
    kind: 'number',
    value: 'minutes',
    max: MAX_TIMEOUT_MINUTES,
    help: 'minutes per attempt (default: 15)',
  },
  budget: {
    kind: 'number',
    value: 'seconds',
    max: MAX_BUDGET_SECONDS,
    help: 'seconds of extra runs (default: 120)',
  },
  tests: { ...list('name', 'judge only these tests'), flag: 'test' },
  backend: text('name', 'local, docker, kubernetes or solari (paid: ask first)'),
  allowHost: list('host', 'a host the machine may reach'),
  noCache: flag('rebuild and rerun everything'),
} satisfies Arguments;

export const replayArguments = {
  ref: text('sha', "another commit as the whole tree, without the capsule's diff"),
  keep: flag('keep a machine to work on, if the failure shows'),
  ...runArguments,
} satisfies Arguments;

/** The patch is not here: one front end takes a file, and the other its text. */
export const verifyArguments = {
  ref: text('sha', 'the fix is this commit, as the whole tree'),
  worktree: text('dir', 'the fix is this clone as it stands, new files included'),
  package: text('name=path', 'the fix is in a dependency: name=folder or name=tarball'),
  base: text('ref', 'the commit without the fix'),
  also: text('command', 'wider shell text to run in place of the related tests'),
  noRelated: flag('leave out the tests that can reach the changed files'),
  testAtFault: flag("the test was wrong, not the code; no run can check this, so it is the user's to say"),
  across: flag('also check the oldest and newest runtimes that the project declares'),
  runtime: list('name@version', 'also check on this runtime, such as node@18'),
  ...runArguments,
} satisfies Arguments;

export const bisectArguments = {
  good: text('capsule', "a passing capsule (default: the project's own defaults)"),
  since: text('ref', 'a commit that passes: find the first bad one after it'),
  ref: text('sha', 'another commit for the failing side, as the whole tree'),
  ...runArguments,
  attempts: { ...runArguments.attempts, help: 'runs of the command in each trial (default: 1)' },
} satisfies Arguments;
