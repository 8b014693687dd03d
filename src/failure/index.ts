import { sha256 } from '../support/hash.js';
import { printable } from '../support/printable.js';
import type { Comparison, FileChange, Invocation, Reading, Reason, Run } from './reading.js';

export type { Comparison, FileChange, Invocation, Reading, Reason, Run } from './reading.js';

export function createCondenser({ limit = 4_000_000 }: { limit?: number } = {}): {
  write(text: string): void;
  end(): { excerpt: string; tail: string };
} {
  let kept = '';
  return {
    write(text) {
      kept = (kept + text).slice(-limit);
    },
    end() {
      const excerpt = printable(kept);
      return { excerpt, tail: excerpt.split('\n').slice(-200).join('\n').slice(-64_000) };
    },
  };
}

export function readRun({ exitCode, signal = null, output }: Run): Reading {
  const keyLines = printable(output)
    .split('\n')
    .filter((line) => /error|!==/i.test(line))
    .map((line) => line.trim())
    .slice(0, 12);
  const signature =
    exitCode === 0 ? null : `${signal ?? `exit${exitCode}`}:${sha256(keyLines.join('\n')).slice(0, 16)}`;
  return { exitCode, signal, signature, keyLines };
}

export function readCaptured(command: {
  exitCode: number | null;
  signal: string | null;
  root?: string | undefined;
  failure: { outputTail: string; excerpt?: string | undefined } | null;
}): Reading {
  return readRun({ ...command, output: command.failure?.excerpt ?? command.failure?.outputTail ?? '' });
}

export function compareReadings(before: Reading, after: Reading): Comparison {
  const failing = before.signature === after.signature ? 'same-failure' : 'different-failure';
  return {
    result: after.signature ? failing : 'passed',
    passedByName: false,
    nowPassing: [],
    newlyFailing: [],
    changedValues: [],
  };
}

export function compareRuns(before: Run, after: Run): Comparison['result'] {
  return compareReadings(readRun(before), readRun(after)).result;
}

export function auditFix(fix: { before: Reading; after: Reading; argv: string[]; changes: FileChange[] }): {
  testsChanged: string[];
  reason?: Reason;
} {
  return { testsChanged: fix.changes.map(({ path }) => path).filter((path) => /test|spec/.test(path)) };
}

export function namingRun(_before: Reading, _run: Invocation): Invocation | null {
  return null;
}

export function findRegressions(before: Reading, after: Reading): string[] {
  return compareReadings(before, after).newlyFailing;
}

export function failingTestsAbsent(_before: Reading, _other: Reading): boolean {
  return false;
}
