import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { OpenMachine } from '../src/machines/open.js';
import type { RunContext } from '../src/runs/progress.js';
import { printable } from '../src/support/printable.js';
import { type CommandReport, commandReportSchema, presentCommand } from './shared/command-result.js';
import { machineArgument, machineOf } from './shared/machines.js';
import { clip, jsonBytes } from './shared/result.js';
import { runAndWait, runOutput, waitSeconds } from './shared/runs.js';
import { defineTool } from './shared/tool.js';

/** Linux takes 128 KiB in one argument. */
const MAX_COMMAND_BYTES = 120_000;
const FITTING_OUTPUT_BYTES = 6000;
const HELD_CHARACTERS = 2_000_000;

interface Started {
  finished: Promise<CommandReport>;
  kill(): void;
  /** Makes it the work of a run, whose log gets the output from its start. */
  adopt(run: RunContext): Promise<CommandReport>;
}

export const runCommand = defineTool({
  name: 'run_command',
  title: 'Run a command on a machine',
  description:
    "Use this to look around, debug and rerun the failure on a kept machine: in the sandbox, with the reporter's toolchain and variables. " +
    "Each call is a new shell in the captured command's folder, with no input: files and background processes last, cd and export do not. " +
    'isCapturedFailure says whether it failed as the capsule records. A pass here proves nothing: verify_fix with machine gives the verdict.',
  input: {
    machine: machineArgument,
    command: z
      .string()
      .min(1)
      .refine((text) => Buffer.byteLength(text) <= MAX_COMMAND_BYTES, 'it is over 120 KB; use write_file')
      .describe('Shell text, for bash if the machine has it.'),
    timeoutSeconds: z.number().positive().max(86_400).default(600).describe('When to kill the command.'),
    waitSeconds,
  },
  output: {
    ...runOutput(commandReportSchema),
    runId: z.string().optional().describe('Only if the command was slow or its output long.'),
    logUri: z.string().optional(),
  },
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  async handle({ machine: prefix, command, timeoutSeconds, waitSeconds }, context) {
    const { access, signal, startedAt } = context;
    const machine = await machineOf(prefix, access);
    signal.throwIfAborted();
    const { finished, kill, adopt } = start(machine, command, timeoutSeconds * 1000);
    // Until it has a run, nobody but this caller could ever learn of it or stop it.
    signal.addEventListener('abort', kill);
    const waitMs = startedAt + waitSeconds * 1000 - performance.now();
    const report = await within(waitMs, finished).finally(() => signal.removeEventListener('abort', kill));
    if (report && jsonBytes(report.output) <= FITTING_OUTPUT_BYTES) return presentCommand(report);
    const job = { kind: 'command', key: randomUUID(), work: adopt, hasStarted: true };
    // A command that has ended needs only a moment more, for its log to be written.
    return runAndWait(job, report ? Number.POSITIVE_INFINITY : 0, context);
  },
});

function start(machine: OpenMachine, command: string, timeoutMs: number): Started {
  const killer = new AbortController();
  const kill = (): void => killer.abort();
  let printed = '';
  let emit: RunContext['emit'] | undefined;
  const onText = (text: string): void => {
    printed += text;
    if (printed.length > 2 * HELD_CHARACTERS) printed = clip(printed, HELD_CHARACTERS);
    emit?.({ type: 'output', text: printable(text) });
  };
  const finished = import('../src/machines/work.js').then(async ({ runOnMachine }) => {
    const outcome = await runOnMachine(machine, command, { timeoutMs, signal: killer.signal, onText });
    return { ...outcome, machineId: machine.id, output: clip(printable(printed), 4 * FITTING_OUTPUT_BYTES) };
  });
  return {
    finished,
    kill,
    adopt(run) {
      run.signal.addEventListener('abort', kill);
      emit = run.emit;
      emit({ type: 'step-started', title: `run a command on machine ${machine.id}` });
      emit({ type: 'output', text: printable(printed) });
      return finished;
    },
  };
}

function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), Math.max(0, ms));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
