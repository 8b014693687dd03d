import { posix } from 'node:path';
import type { Machine } from '../../backends/backend.js';
import { NOTE_MARKER, type Step } from '../../ecosystems/ecosystem.js';
import { Collector } from '../../support/collector.js';
import { guestPaths } from '../../support/guest-paths.js';
import { printable } from '../../support/printable.js';
import type { Lab } from '../lab.js';
import { setupFailed } from '../lab-failure.js';
import { adviceOnLogin } from './login-advice.js';
import { runUnlessStalled, type WatchedResult } from './stall.js';

const STEP_TIMEOUT_MINUTES = 30;
const KEPT_CHARACTERS = 64_000;
const MAX_NOTES = 20;
const MAX_NOTE_CHARACTERS = 500;

/** Runs one set-up step, and returns its notes. A failure ends the run as INCONCLUSIVE. */
export async function runStep(
  lab: Lab,
  machine: Machine,
  step: Step,
  env: Record<string, string>,
): Promise<string[]> {
  const elapsed = lab.journal.startStep(step.title);
  const files = Object.entries(step.files ?? {}).map(([path, content]) => ({ path, content }));
  if (files.length > 0) await machine.upload({ files });
  const decoder = new TextDecoder();
  const notes: string[] = [];
  const tail = new Collector(KEPT_CHARACTERS, 'end');
  let unfinishedLine = '';
  const result = await runUnlessStalled(machine, {
    argv: ['sh', '-ec', step.script],
    cwd: posix.join(guestPaths.repo, step.cwd ?? '.'),
    env: { ...env, ...step.env },
    timeoutMs: Math.max(STEP_TIMEOUT_MINUTES, lab.options.timeoutMinutes ?? 0) * 60_000,
    onOutput(chunk) {
      const text = decoder.decode(chunk, { stream: true });
      lab.journal.emit({ type: 'output', text: printable(text) });
      tail.add(chunk);
      const lines = (unfinishedLine + text).split('\n');
      unfinishedLine = (lines.pop() ?? '').slice(0, KEPT_CHARACTERS);
      for (const line of lines) {
        if (!line.startsWith(NOTE_MARKER) || notes.length >= MAX_NOTES) continue;
        notes.push(printable(line.slice(NOTE_MARKER.length, MAX_NOTE_CHARACTERS)).trim());
      }
    },
  });
  const ok = result.exitCode === 0 && !result.timedOut;
  const { id, title } = step;
  lab.journal.recordStep({
    id,
    title,
    ok,
    exitCode: result.exitCode,
    durationMs: elapsed(),
    outputTail: ok ? '' : tail.text(),
  });
  if (ok) return notes;
  for (const note of notes) lab.journal.note(note);
  throw setupFailed(title, await adviceFor(lab, result, tail.text(), machine.refusedHosts()));
}

async function adviceFor(
  lab: Lab,
  { timedOut, exceeded, stalledSeconds }: WatchedResult,
  output: string,
  refusedHosts: string[],
): Promise<string | undefined> {
  if (stalledSeconds)
    return `It waited ${stalledSeconds} s for a registry or another server that sent nothing. Check that one and run again, or raise TWIN_STALL_SECONDS.`;
  if (timedOut) return 'It ran out of time. Check the registry, or raise --timeout past 30 minutes.';
  if (exceeded === 'disk')
    return "The disk is full, or it went past the machine's limit on disk. `twin cache prune` frees space.";
  if (exceeded) return `It went past the machine's limit on ${exceeded}.`;
  const onLogin = await adviceOnLogin(lab, output, refusedHosts.length > 0);
  if (onLogin) return onLogin;
  if (refusedHosts.length > 0) return 'It was refused a host; if you trust that one, pass --allow-host.';
  return undefined;
}
