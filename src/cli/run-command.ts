import type { Command } from 'commander';
import { commandLineVocabulary, nextStep } from '../report/next-step.js';
import { renderReport } from '../report/run-report.js';
import { succeeded } from '../report/verdict.js';
import { MAX_ATTEMPTS, MAX_BUDGET_SECONDS, MAX_TIMEOUT_MINUTES } from '../runs/option-limits.js';
import type { RunOptions } from '../runs/options.js';
import type { Report } from '../runs/report.js';
import type { RunControls } from '../runs/start.js';
import { parseAssignments } from '../support/assignments.js';
import { collect, positiveNumber, wholeNumber } from './arguments.js';
import { interruptSignal } from './interrupt.js';
import { paintFor, print, printJson } from './output.js';
import { createProgressView } from './progress.js';

export interface RunFlags
  extends Omit<RunOptions, 'cwd' | 'env' | 'tests' | 'timeoutMinutes' | 'budgetSeconds' | 'gitAuth'> {
  env?: string[];
  test?: string[];
  timeout?: number;
  budget?: number;
  verbose?: boolean;
  json?: boolean;
}

/** The options that replay, verify and bisect share. */
export function addRunOptions(command: Command, attemptsHelp = 'runs of the command (default: 3)'): Command {
  return command
    .option('--attempts <n>', attemptsHelp, wholeNumber(1, MAX_ATTEMPTS))
    .option(
      '--repo <url or path>',
      "where the commit comes from (default: this clone, then the capsule's remote)",
    )
    .option('--env <NAME=value>', 'supply or override a value; repeatable', collect)
    .option('--setup <command>', 'run after the install, and again after a fix: a build, say')
    .option('--before <command>', "run in each attempt's own fork, before the command: start a database, say")
    .option('--registry-auth', 'let installs read your private registry; the token stays on the host')
    .option('--no-pin', "keep the lockfile's versions instead of the capsule's")
    .option('--clock <when>', 'auto, now, capture or an ISO time (default: auto)')
    .option('--timeout <minutes>', 'for each attempt (default: 15)', positiveNumber(MAX_TIMEOUT_MINUTES))
    .option(
      '--budget <seconds>',
      'for runs beyond the attempts: other conditions, related tests (default: 120)',
      positiveNumber(MAX_BUDGET_SECONDS),
    )
    .option('--test <name>', 'judge only this failing test; repeatable (default: all that failed)', collect)
    .option('--backend <name>', 'local, docker, kubernetes or solari (default: TWIN_BACKEND)')
    .option(
      '--allow-host <host>',
      'a host, private ones too, that the machine may reach; repeatable',
      collect,
    )
    .option('--no-cache', 'rebuild every layer and rerun the baseline')
    .option('-v, --verbose', "stream the machine's output to stderr")
    .option('--json', 'print the report as JSON');
}

export function runOptionsOf(flags: RunFlags): RunOptions {
  const { attempts, repo, setup, before, registryAuth, clock, backend, allowHost } = flags;
  return {
    ...{ attempts, repo, setup, before, registryAuth, clock, backend, allowHost },
    cwd: process.cwd(),
    env: flags.env && parseAssignments(flags.env),
    timeoutMinutes: flags.timeout,
    tests: flags.test,
    budgetSeconds: flags.budget,
    // commander sets these to true when their --no-… option is not given.
    pin: flags.pin && undefined,
    cache: flags.cache && undefined,
  };
}

/** Shows a run's progress on stderr, and stops the run on Ctrl-C. */
export async function withProgress<Result>(
  { verbose }: RunFlags,
  run: (controls: RunControls) => Promise<Result>,
): Promise<Result> {
  const view = createProgressView(verbose);
  try {
    return await run({ signal: interruptSignal(), onProgress: view.show });
  } finally {
    view.stop();
  }
}

export function printReport(report: Report, { json }: RunFlags): void {
  process.exitCode = succeeded(report) ? 0 : 1;
  if (json) printJson(report);
  else printText(report);
}

function printText(report: Report): void {
  print(renderReport(report, { paint: paintFor(process.stdout) }));
  const isSettled = report.outcome === 'fixed' && !report.testsChanged?.length;
  if (!isSettled) print(`Next: ${nextStep(report, commandLineVocabulary(report))}`);
}
