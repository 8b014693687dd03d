// The command line's view of an operation.
import { type Command, Option } from 'commander';
import type { Argument, Arguments, Values } from '../operations/arguments.js';
import type { FrontEnd, Operation } from '../operations/operations.js';
import { commandLineVocabulary, nextStep } from '../report/next-step.js';
import { renderReport } from '../report/run-report.js';
import { succeeded } from '../report/verdict.js';
import type { Report } from '../runs/report.js';
import type { RunControls } from '../runs/start.js';
import { collect, once, positiveNumber, wholeNumber } from './arguments.js';
import { readCapsuleAndLink } from './capsule-argument.js';
import { interruptSignal } from './interrupt.js';
import { paintFor, print, printJson } from './output.js';
import { createProgressView } from './progress.js';

/** A second of these would silently replace the fix. */
const GIVEN_ONCE = ['ref', 'worktree', 'package'];

export interface OutputFlags {
  verbose?: boolean;
  json?: boolean;
}

export function addArguments(command: Command, all: Arguments): Command {
  for (const [name, argument] of Object.entries(all)) command.addOption(optionFor(name, argument));
  return command
    .option('-v, --verbose', "stream the machine's output to stderr")
    .option('--json', 'print the report as JSON');
}

export function valuesOf<All extends Arguments>(all: All, flags: object): Values<All> {
  const values = Object.entries(all).map(([name, argument]) => {
    const option = optionFor(name, argument);
    const given = Reflect.get(flags, option.attributeName());
    // commander calls --no-pin `pin`, and sets that to false.
    return [name, option.negate ? given === false || undefined : given];
  });
  return Object.fromEntries(values);
}

export function commandLine(): FrontEnd {
  return { cwd: process.cwd(), openCapsule: readCapsuleAndLink, spell };
}

export async function perform<Result>(
  { kind, work }: Operation<Result>,
  flags: OutputFlags,
): Promise<Result> {
  const { startRun } = await import('../runs/start.js');
  return withProgress(flags, (controls) => startRun(kind, work, controls).finished);
}

/** Shows a run's progress on stderr, and stops the run on Ctrl-C. */
export async function withProgress<Result>(
  { verbose }: OutputFlags,
  run: (controls: RunControls) => Promise<Result>,
): Promise<Result> {
  const view = createProgressView(verbose);
  try {
    return await run({ signal: interruptSignal(), onProgress: view.show });
  } finally {
    view.stop();
  }
}

export function printReport(report: Report, { json }: OutputFlags): void {
  process.exitCode = succeeded(report) ? 0 : 1;
  if (json) printJson(report);
  else printText(report);
}

function printText(report: Report): void {
  print(renderReport(report, { paint: paintFor(process.stdout) }));
  const isSettled = report.outcome === 'fixed' && !report.testsChanged?.length;
  if (!isSettled) print(`Next: ${nextStep(report, commandLineVocabulary(report))}`);
}

function optionFor(name: string, argument: Argument): Option {
  const flag = spell(argument.flag ?? name);
  if (argument.kind === 'flag') return new Option(flag, argument.help);
  const option = new Option(
    `${flag} <${argument.value}>`,
    argument.help + (argument.kind === 'list' ? '; repeatable' : ''),
  );
  if (argument.kind === 'whole') return option.argParser(wholeNumber(1, argument.max));
  if (argument.kind === 'number') return option.argParser(positiveNumber(argument.max));
  if (argument.kind === 'list') return option.argParser(collect);
  return GIVEN_ONCE.includes(name) ? option.argParser(once) : option;
}

function spell(name: string): string {
  return `--${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
}
