// From the arguments of replay, verify and bisect to the engine's work. Each loads its engine only when it runs.
import type { BisectReport } from '../engine/bisect/report.js';
import type { FindOptions, FoundCapsule } from '../github/found-capsule.js';
import type { RunInputs } from '../runs/input-state.js';
import type { RunOptions, VerifyOptions } from '../runs/options.js';
import type { Report } from '../runs/report.js';
import type { Work } from '../runs/start.js';
import { parseAssignments } from '../support/assignments.js';
import { usageError } from '../support/errors.js';
import type { bisectArguments, replayArguments, runArguments, Values, verifyArguments } from './arguments.js';
import { fixOf, requireOneFix } from './fix-choice.js';

/** What differs between the command line and MCP. */
export interface FrontEnd {
  /** The user's clone. Undefined where host paths are off. */
  cwd: string | undefined;
  openCapsule(source: string, wanted?: FindOptions['wanted']): Promise<FoundCapsule>;
  /** An argument's name, as its user writes it. */
  spell(name: string): string;
}

/** A call that is well-formed, with its capsules read. */
export interface Operation<Result> {
  kind: 'replay' | 'verify' | 'bisect';
  found: FoundCapsule[];
  options: RunOptions & RunInputs;
  work: Work<Result>;
}

export type VerifyValues = Values<typeof verifyArguments> & {
  capsule?: string | undefined;
  command?: string[] | undefined;
  patch?: string | Uint8Array | undefined;
};

export function runOptionsOf(values: Values<typeof runArguments>, cwd: string | undefined): RunOptions {
  const { repo, attempts, setup, before, registryAuth, clock, tests, backend, allowHost, conda } = values;
  return {
    ...{ cwd, repo, attempts, setup, before, registryAuth, clock, tests, backend, allowHost, conda },
    env: values.env && parseAssignments(values.env),
    timeoutMinutes: values.timeout,
    budgetSeconds: values.budget,
    pin: values.noPin ? false : undefined,
    cache: values.noCache ? false : undefined,
  };
}

/** How a fix is judged, whatever form it comes in. */
export function judgingOptionsOf(values: VerifyValues): Omit<VerifyOptions, 'fix' | keyof RunOptions> {
  const { base, also, noRelated, testAtFault, across, runtime: runtimes } = values;
  return { base, also, testAtFault, across, runtimes, related: noRelated ? false : undefined };
}

export async function replayOperation(
  values: Values<typeof replayArguments> & { capsule: string },
  front: FrontEnd,
): Promise<Operation<Report>> {
  const options = { ...runOptionsOf(values, front.cwd), ref: values.ref, keep: values.keep };
  const found = await front.openCapsule(values.capsule);
  const { replay } = await import('../engine/replay.js');
  return { kind: 'replay', found: [found], options, work: (run) => replay(found.capsule, options, run) };
}

export async function verifyOperation(values: VerifyValues, front: FrontEnd): Promise<Operation<Report>> {
  const { capsule, patch, ref, worktree } = values;
  const command = values.command?.length ? values.command : undefined;
  if (capsule !== undefined && command)
    throw usageError(
      'a capsule names its own command',
      `Leave one out, or give a wider command with ${front.spell('also')}.`,
    );
  const fixes = { patch, ref, worktree, package: values.package };
  const isOwnClone = capsule === undefined && Object.values(fixes).every((fix) => fix === undefined);
  if (isOwnClone && front.cwd === undefined)
    throw usageError(
      'there is no clone to take the change from',
      'Give a repository, a commit and its base.',
    );
  if (!isOwnClone) requireOneFix(fixes, front.spell);
  const fix = fixOf(isOwnClone ? { worktree: '.' } : fixes, front.cwd);
  const options = { ...runOptionsOf(values, front.cwd), ...judgingOptionsOf(values), fix, command };
  if (capsule === undefined) {
    const { verifyChange } = await import('../engine/verify-change.js');
    return { kind: 'verify', found: [], options, work: (run) => verifyChange(options, run) };
  }
  const found = await front.openCapsule(capsule);
  const { verify } = await import('../engine/verify.js');
  return { kind: 'verify', found: [found], options, work: (run) => verify(found.capsule, options, run) };
}

export async function bisectOperation(
  values: Values<typeof bisectArguments> & { capsule: string },
  front: FrontEnd,
): Promise<Operation<BisectReport>> {
  const { capsule: source, good, since, ref } = values;
  if (good !== undefined && since !== undefined)
    throw usageError(
      `${front.spell('good')} and ${front.spell('since')} each name the passing side`,
      'Give one of them.',
    );
  const given = runOptionsOf(values, front.cwd);
  const failing = await front.openCapsule(source);
  const passing = good === undefined ? [] : [await front.openCapsule(good, 'pass')];
  const capsuleName = /^[^{\n]{1,300}$/.test(source) ? source : undefined;
  const options = { ...given, ref, since, capsuleName, good: passing[0]?.capsule };
  const { bisect } = await import('../engine/bisect/bisect.js');
  return {
    kind: 'bisect',
    found: [failing, ...passing],
    options,
    work: (run) => bisect(failing.capsule, options, run),
  };
}
