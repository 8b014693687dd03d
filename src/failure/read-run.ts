import { GAPS } from '../output/gaps.js';
import { withForwardSlashes } from '../output/path-text.js';
import type { Finding, Findings } from '../output/reader.js';
import { type Failure, isFromRunner, type Reading, type Run } from '../output/reading.js';
import { uniqueBy } from '../support/collections.js';
import { maskLine, maskName, normalise } from './identity/normalise.js';
import { pathMask } from './identity/paths.js';
import { fatalSignal, keyLinesOf, signatureOf } from './identity/signature.js';
import { createCondenser, TAIL_LENGTH, TAIL_LINES } from './output/condenser.js';
import { untangled } from './output/tasks.js';
import { announcedScripts } from './output/wrappers.js';
import { readCrashes } from './readers/crashes.js';
import { meaningfulLines, readUnknownTool } from './readers/general.js';
import { readers } from './readers/index.js';

/** Far above any excerpt's limit, so that reading an excerpt drops nothing more. */
const READING_LIMIT = 32_000_000;
const ENDING_LINES = 40;

interface CapturedCommand {
  exitCode: number | null;
  signal: string | null;
  root?: string | undefined;
  failure: { outputTail: string; excerpt?: string | undefined } | null;
}

/** Reads a run from its whole output or from its excerpt, with the same result. */
export function readRun({ exitCode, signal = null, output, partial = false, root }: Run): Reading {
  const lines = linesOf(output);
  const status = { exitCode, signal };
  const maskPaths = pathMask(lines, root);
  const { found, rest } = readTools(lines);
  const named = found.flatMap(({ failures, runner }) =>
    failures.map((failure) => ({ ...withPrinted(failure), tool: runner?.tool })),
  );
  const lostFailures = lines.includes(GAPS.failures);
  const findings = [...named, ...readUnnamed(rest, named, fatalSignal(status) !== undefined)];
  const failures = uniqueBy(
    findings
      .map((finding) => normalise(finding, maskPaths))
      .filter(({ name, detail }) => name !== '' || detail.length > 0),
    repetitionKey,
  );
  const hasFailed = exitCode !== 0;
  return {
    ...status,
    signature: hasFailed ? signatureOf(status, failures) : null,
    keyLines: hasFailed ? keyLinesOf(failures) : [],
    partial: partial || lostFailures || (named.length === 0 && lines.includes(GAPS.errors)),
    failures,
    tests: found
      .flatMap(({ tests = [], runner }) => tests.map((test) => ({ ...test, tool: runner?.tool })))
      .map((test) => ({
        ...test,
        name: maskName(test.name, maskPaths),
        file: test.file && withForwardSlashes(test.file),
      })),
    runners: found.flatMap(({ runner }) =>
      runner
        ? [
            {
              ...runner,
              counts: lostFailures && hasFailed ? undefined : runner.counts,
              files: runner.files?.map(withForwardSlashes),
            },
          ]
        : [],
    ),
    scripts: announcedScripts(lines),
    ending: meaningfulLines(lines.slice(-TAIL_LINES))
      .slice(-ENDING_LINES)
      .map((line) => maskLine(line.trim(), maskPaths)),
  };
}

/** Reads a capsule's command. Its stored signature is never used. */
export function readCaptured({ exitCode, signal, root, failure }: CapturedCommand): Reading {
  const tail = failure?.outputTail ?? '';
  // A tail that is not full is the whole output. Writers differ a little in how they count.
  const isFull = tail.split('\n').length >= TAIL_LINES - 10 || tail.length >= TAIL_LENGTH * 0.85;
  return readRun({
    exitCode,
    signal,
    root,
    output: failure?.excerpt ?? tail,
    partial: failure?.excerpt === undefined && isFull,
  });
}

function readTools(lines: string[]): { found: Findings[]; rest: string[] } {
  const found: Findings[] = [];
  let rest = lines;
  for (const reader of readers) {
    const findings = reader.read(rest);
    if (findings) found.push(findings);
    rest = findings?.rest ?? rest;
  }
  return { found, rest };
}

/** Such a program prints nothing once it passes, so its own tests are details of the one that its runner names. */
function withPrinted({ printed, ...finding }: Finding): Finding {
  if (!printed) return finding;
  const named = readTools(printed).found.flatMap(({ failures }) => failures);
  const inner = [...named, ...readUnnamed(printed, named, true)];
  const details = inner.map(({ kind, name, detail }) => (kind === 'test' ? [name, ...detail] : detail));
  // A shuffled program fails its tests in another order.
  const ordered = named.length > 0 ? details.toSorted() : details;
  return { ...finding, detail: [...ordered.flat(), ...finding.detail], trace: printed };
}

function linesOf(output: string): string[] {
  const condenser = createCondenser({ limit: READING_LIMIT });
  condenser.write(output);
  return untangled(condenser.end().excerpt.split('\n')).map((line) => line.trimEnd());
}

/** Beside a runner's or compiler's own report, only a crash counts: the rest is what tests logged. */
function readUnnamed(lines: string[], named: Finding[], diedOfSignal: boolean): Finding[] {
  const { crashes, rest } = readCrashes(lines, diedOfSignal);
  if (named.length === 0) return [...readUnknownTool(rest, crashes), ...crashes];
  const reported = new Set(named.flatMap(({ detail }) => detail.map((line) => line.trim())));
  const isUnexplained = !named.some(isFromRunner) || named.some(({ causeUnknown }) => causeUnknown);
  return crashes.filter(
    ({ kind, detail }) => (kind === 'crash' || isUnexplained) && !reported.has(detail[0] ?? ''),
  );
}

/** Runners repeat a failure in their summaries. The same error on another line is another diagnostic. */
function repetitionKey({ kind, name, file, detail, sites }: Failure): string {
  return JSON.stringify([name, file, detail, kind === 'diagnostic' ? sites : null]);
}
