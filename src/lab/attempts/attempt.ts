import { Readable } from 'node:stream';
import type { Machine } from '../../backends/backend.js';
import { type Setup, within } from '../../factors/setup.js';
import { createCondenser, focusOn, type Reading, readRun } from '../../failure/index.js';
import { Collector } from '../../support/collector.js';
import { TwinError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import type { Attempt } from '../../verdict/attempts.js';
import type { Lab } from '../lab.js';
import { LabFailure, machineLost } from '../lab-failure.js';
import type { Conditions } from './conditions.js';
import { machinePlanOf, type Scenario } from './scenario.js';
import { situate } from './situate.js';

interface AttemptOptions {
  /** Names the run in progress lines and the log. */
  label: string;
  /** False holds the output back until the end, so that runs side by side do not mix theirs. */
  live?: boolean;
  /** Gets the command's whole output as it comes. */
  onOutput?(chunk: Buffer): void;
  /** Gets the machine once the command has ended. */
  afterwards?(machine: Machine, attempt: Attempt): Promise<void>;
}

/** Runs the command once, on a fork of its own. */
export async function runAttempt(lab: Lab, scenario: Scenario, options: AttemptOptions): Promise<Attempt> {
  let machine: Machine | undefined;
  try {
    const { fork, uploads, setup } = await machinePlanOf(lab, scenario);
    // They are made while the machine starts.
    uploads().catch(() => {});
    machine = await lab.forks.start(fork);
    lab.journal.lastMachineId = machine.id;
    for (const upload of await uploads()) await machine.upload(upload);
    const unapplied = await situate(lab, machine, setup);
    for (const { note } of unapplied) lab.journal.note(note);
    await runBefore(lab, machine, scenario, setup);
    const attempt = await runCommand(lab, machine, scenario, setup, options);
    if (unapplied.length > 0) attempt.unapplied = unapplied.map(({ key }) => key);
    lab.signal.throwIfAborted();
    for (const host of attempt.refusedHosts) lab.journal.refusedHosts.add(host);
    lab.journal.emit({ type: 'attempt-finished', label: options.label, attempt: attempt.report });
    await options.afterwards?.(machine, attempt);
    return attempt;
  } catch (error) {
    lab.signal.throwIfAborted();
    throw error instanceof TwinError ? machineLost(error) : error;
  } finally {
    await machine?.stop();
  }
}

export function wasCutOffline({ report, refusedHosts }: Attempt): boolean {
  return report.outcome === 'fail' && refusedHosts.length > 0;
}

async function runCommand(
  { journal }: Lab,
  machine: Machine,
  { conditions, limitMs = Infinity }: Scenario,
  setup: Setup,
  { live = true, onOutput: listener }: AttemptOptions,
): Promise<Attempt> {
  const { cwd, env, umask, terminal, root } = setup;
  const argv = within(setup, conditions.argv);
  const input = setup.input === undefined ? undefined : Readable.from([Buffer.from(setup.input)]);
  const timeoutMs = Math.ceil(Math.min(conditions.timeoutMs, limitMs));
  const decoder = new TextDecoder();
  const condenser = createCondenser();
  const onOutput = (chunk: Buffer): void => {
    const text = decoder.decode(chunk, { stream: true });
    condenser.write(text);
    listener?.(chunk);
    if (live) journal.emit({ type: 'output', text: printable(text) });
  };
  const result = await machine.run({ argv, cwd, env, timeoutMs, umask, terminal, input, onOutput });
  const { excerpt, tail } = condenser.end();
  if (!live) journal.emit({ type: 'output', text: `${printable(tail).trimEnd()}\n` });
  const { timedOut, signal, exceeded } = result;
  const exitCode = timedOut ? null : result.exitCode;
  const reading = readRun({ exitCode, signal, output: excerpt, root });
  const report = reportOn(reading, { exitCode, timedOut, durationMs: Math.round(result.durationMs) });
  return focused({ report, reading, signal, exceeded, refusedHosts: machine.refusedHosts() }, conditions);
}

/** The attempt as if only these tests could fail. */
export function focused(
  attempt: Attempt,
  { tests, excused }: Pick<Conditions, 'tests' | 'excused'>,
): Attempt {
  const { report, reading: whole, signal } = attempt;
  const reading = tests && !report.timedOut && !signal ? focusOn(whole, tests, excused) : whole;
  return reading === whole
    ? attempt
    : { ...attempt, report: reportOn(reading, report), reading, wholeReading: whole };
}

function reportOn(
  reading: Reading,
  { exitCode, timedOut, durationMs }: Pick<Attempt['report'], 'exitCode' | 'timedOut' | 'durationMs'>,
): Attempt['report'] {
  const passed = reading.exitCode === 0;
  return {
    ...{ exitCode, timedOut, durationMs },
    outcome: passed ? 'pass' : 'fail',
    signature: passed || timedOut ? null : reading.signature,
    keyLines: passed ? [] : reading.keyLines,
  };
}

async function runBefore(
  lab: Lab,
  machine: Machine,
  { conditions }: Scenario,
  { cwd, env, umask }: Setup,
): Promise<void> {
  const { before, timeoutMs } = conditions;
  if (!before) return;
  const tail = new Collector(8000, 'end');
  const argv = ['sh', '-c', before];
  const { exitCode, timedOut, durationMs } = await machine.run({
    argv,
    cwd,
    env,
    timeoutMs,
    umask,
    onOutput: tail.add,
  });
  lab.journal.emit({ type: 'output', text: printable(tail.text()) });
  if (exitCode === 0 && !timedOut) return;
  lab.journal.recordStep({
    id: 'before',
    title: `before (${before})`,
    ok: false,
    exitCode,
    durationMs,
    outputTail: tail.text(),
  });
  throw new LabFailure(
    'before-failed',
    timedOut
      ? 'the --before command did not return. Make it start its service in the background.'
      : 'the --before command failed. Read its output, mend it and run again.',
  );
}
