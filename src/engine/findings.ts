import type { Capsule } from '../capsule/schema.js';
import { compareReadings, type Reading, readCaptured } from '../failure/index.js';
import type { Attempt } from '../lab/attempts/attempt.js';
import { gapNotes } from '../lab/fidelity/index.js';
import type { Lab } from '../lab/lab.js';
import { LabFailure } from '../lab/lab-failure.js';
import type { Report, Verdict } from '../runs/report.js';
import { namesMentionedIn } from '../source/mentions.js';
import type { Tree } from '../source/tree.js';
import { listSome } from '../support/list-some.js';
import { printable } from '../support/printable.js';

/** What a run has found so far. It is filled in as the run goes, so an early end still reports it. */
export interface Findings
  extends Partial<Pick<Report, 'baseline' | 'commit' | 'changes' | 'regressions' | 'testsChanged'>> {
  /** Null for a capsule that recorded a pass. */
  recorded: Reading | null;
  attempts: Attempt[];
  /** Started as soon as the reporter's tree is known, since it searches all of it. */
  gaps?: Promise<string[]>;
  keptMachineId?: string;
}

/** A stored signature may come from another algorithm, so the failure is always read from the output. */
export function capturedFailure({ command }: Capsule): Reading | null {
  return command.outcome === 'fail' ? readCaptured(command) : null;
}

/** Runs `decide` and writes the report, also when it ends as inconclusive. */
export async function reportOn(
  lab: Lab,
  capsule: Capsule,
  findings: Findings,
  decide: () => Promise<Verdict>,
): Promise<Report> {
  const ending = await decide().then(
    (verdict) => ({ verdict }),
    (error) => {
      if (error instanceof LabFailure) return { verdict: 'inconclusive' as const, reason: error.reason };
      throw error;
    },
  );
  const { recorded: failure, attempts, gaps, keptMachineId, baseline = null, ...details } = findings;
  return {
    ...ending,
    runId: lab.runId,
    backend: lab.backend.name,
    machineId: keptMachineId ?? lab.journal.lastMachineId,
    kept: keptMachineId !== undefined,
    expected: {
      outcome: capsule.command.outcome,
      signature: failure?.signature ?? null,
      keyLines: failure?.keyLines ?? [],
    },
    baseline,
    steps: lab.journal.steps,
    attempts: attempts.map((attempt) => attempt.report),
    notes: notesOn(lab, failure, await (gaps ?? findGaps(lab, capsule))),
    ...(capsule.origin === 'sandbox' && { reconstructed: true }),
    ...details,
  };
}

export function changesBetween(failure: Reading, attempts: Attempt[]): Report['changes'] {
  const different = attempts
    .map((attempt) => compareReadings(failure, attempt.reading))
    .find((comparison) => comparison.result === 'different-failure');
  if (!different) return undefined;
  const { nowPassing, newlyFailing, changedValues } = different;
  return { nowPassing, newlyFailing, changedValues };
}

/** Notes on what twin could not copy. The promise may be awaited late. */
export function findGaps(lab: Lab, capsule: Capsule, tree?: Tree): Promise<string[]> {
  const gaps = gapNotes({
    capsule,
    system: lab.system,
    supplied: Object.keys(lab.options.env ?? {}),
    mentioned: async (names) => (tree ? namesMentionedIn(tree, names) : new Set()),
    paths: tree?.paths ?? [],
  });
  gaps.catch(() => {});
  return gaps;
}

export function notesOn(lab: Lab, failure: Reading | null, gaps: string[]): string[] {
  const refused = [...lab.journal.refusedHosts];
  return [
    ...lab.journal.notes,
    ...(failure?.failures.length === 0
      ? ['The captured command printed nothing about its failure, so only its exit code identifies it.']
      : []),
    ...(refused.length > 0
      ? [
          `The machine was refused these hosts: ${listSome(refused)}. If you trust one and the project needs it, pass --allow-host.`,
        ]
      : []),
    ...gaps,
  ].map(printable);
}
