import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { isatty } from 'node:tty';
import { Command, Option } from 'commander';
import { MAX_PASTED_CHARACTERS } from '../../capsule/format.js';
import type { Capsule } from '../../capsule/schema.js';
import { type CaptureResult, DEFAULT_CAPSULE_FILE } from '../../capture/options.js';
import { MAX_TIMEOUT_MINUTES } from '../../runs/option-limits.js';
import { usageError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import { shellWord } from '../../support/shell.js';
import { collect, once, positiveNumber } from '../arguments.js';
import { interrupt, interruptSignal } from '../interrupt.js';
import { print, printJson } from '../output.js';
import type { SandboxFlags } from '../sandbox-capture.js';

interface Flags extends SandboxFlags {
  sandbox?: boolean;
  out: string;
  includeEnv?: string[];
  includeFile?: string[];
  bundle?: boolean;
  salt?: string;
  why?: boolean;
  yes?: boolean;
}

const PASSED =
  'The command passed. A passing capsule is still of use: `twin inspect` and `twin bisect` compare it with a failing one.';
const PUBLIC = 'Nothing is uploaded. Once you post the capsule, its diff, files and output will be public.';
const READ_ALL = 'Answer v to read all of it.';

const SANDBOX_GROUP = 'With --sandbox:';

export function captureCommand(): Command {
  return new Command('capture')
    .summary('record a failing command in a capsule')
    .description('Run a command, and record its result and environment in a capsule.')
    .usage('[options] -- <command>')
    .argument('[command...]', 'the command and its arguments')
    .passThroughOptions()
    .option('-o, --out <file>', 'where to write the capsule', DEFAULT_CAPSULE_FILE)
    .option('--include-env <name>', "record this variable's value too (repeatable)", collect)
    .option(
      '--include-file <path>',
      "record this untracked or binary file's content too (repeatable)",
      collect,
    )
    .option('--bundle', "embed the project's unignored text files (1 MB at most)")
    .option(
      '--why',
      'rerun the command to find the variable, ignored file or home setting that causes the failure',
    )
    .option('--salt <text>', 'record a salted hash of each other variable, to compare private values')
    .option('-y, --yes', 'write without asking (required without a terminal)')
    .addOption(
      new Option(
        '--sandbox',
        'run on a machine instead of the host; the capsule is marked as reconstructed',
      ).conflicts(['includeEnv', 'includeFile', 'bundle', 'salt', 'why']),
    )
    .optionsGroup(SANDBOX_GROUP)
    .option('--repo <url or path>', 'the repository (default: this clone)', once)
    .option('--ref <ref>', 'a commit, branch or tag (default: HEAD)', once)
    .option(
      '--runtime <name@version>',
      'such as node@18.12, where a partial version is a range; repeatable',
      collect,
    )
    .option('--env <NAME=value>', 'set a variable, and record it; repeatable', collect)
    .option('--patch <file>', 'a unified diff to apply first, such as a new test; - reads stdin', once)
    .option('--directory <path>', "where to run, from the repository's root")
    .option('--setup <command>', 'run after the install: a build, say')
    .option('--before <command>', 'run just before the command: start a database, say')
    .option('--registry-auth', 'let installs read your private registry; the token stays on the host')
    .option('--clock <time>', 'an ISO time at which the command starts')
    .option('--timeout <minutes>', 'for the command (default: 15)', positiveNumber(MAX_TIMEOUT_MINUTES))
    .option('--backend <name>', 'local, docker, kubernetes or solari (default: TWIN_BACKEND)')
    .option('--allow-host <host>', 'a host that the machine may reach; repeatable', collect)
    .option('--no-cache', 'rebuild every layer')
    .option('-v, --verbose', "stream the machine's output to stderr")
    .action(run);
}

async function run(argv: string[], { yes, ...flags }: Flags, command: Command): Promise<void> {
  if (!flags.sandbox) refuseSandboxOptions(command);
  if (argv.length === 0)
    throw usageError('no command to capture', 'Give one, as in: twin capture -- npm test');
  if (!yes && !(isatty(0) && isatty(1))) {
    throw usageError(
      'there is no terminal to review the capsule on',
      'Pass --yes to write it without a prompt.',
    );
  }
  const { serialiseCapsule, writeCapsule } = await import('../../capture/index.js');
  const { formatCapsuleSummary } = await import('../../report/capsule-summary.js');
  const signal = interruptSignal();
  const { capsule, warnings } = await (flags.sandbox
    ? (await import('../sandbox-capture.js')).captureOnMachine(argv, flags.out, flags)
    : captureOnHost(argv, flags, signal));

  print(`\n${formatCapsuleSummary(capsule, { full: true })}\n`);
  if (capsule.command.outcome === 'pass') print(PASSED);
  for (const warning of warnings) process.stderr.write(`Warning: ${printable(warning)}\n`);
  if (capsule.why) print(`Why: ${printable(capsule.why.summary)}`);
  print(PUBLIC);
  print(yes ? `To read all of it: twin inspect --contents ${shellWord(flags.out)}` : READ_ALL);
  if (!yes && !(await confirm(flags.out, capsule, signal))) {
    print('Nothing written.');
    process.exitCode = signal.aborted ? 130 : 1;
    return;
  }
  signal.throwIfAborted();
  await writeCapsule(resolve(flags.out), capsule);
  print(`Wrote ${flags.out}\nReview it any time with: twin inspect ${shellWord(flags.out)}`);
  if (serialiseCapsule(capsule).length > MAX_PASTED_CHARACTERS)
    print(
      `It is too long for a comment. Attach it, or paste: twin inspect --compact ${shellWord(flags.out)}`,
    );
}

/** Whoever gives one of them expects a machine, so the command must not run on the host. */
function refuseSandboxOptions(command: Command): void {
  const given = command.options.find(
    (option) =>
      option.helpGroupHeading === SANDBOX_GROUP &&
      command.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (given) throw usageError(`${given.long} needs --sandbox`, 'Without it, the command runs here as it is.');
}

async function captureOnHost(argv: string[], flags: Flags, signal: AbortSignal): Promise<CaptureResult> {
  const { out, includeEnv, includeFile: includeFiles, bundle, salt } = flags;
  const { capture } = await import('../../capture/index.js');
  const captured = await capture({
    argv,
    out,
    includeEnv,
    includeFiles,
    bundle,
    salt,
    signal,
    cwd: process.cwd(),
    origin: 'shell',
  });
  const { capsule, warnings, hints } = flags.why
    ? await (await import('../capture-why.js')).withCause(captured)
    : captured;
  return { capsule, warnings: [...warnings, ...hints] };
}

async function confirm(out: string, capsule: Capsule, signal: AbortSignal): Promise<boolean> {
  const prompt = `Write ${out}? [y]es / [n]o / [v]iew full JSON: `;
  const answers = createInterface({ input: process.stdin, output: process.stdout, prompt, signal });
  answers.on('SIGINT', () => interrupt(130));
  try {
    answers.prompt();
    for await (const line of answers) {
      const answer = line.trim().toLowerCase();
      if (answer !== 'v' && answer !== 'view') return answer === 'y' || answer === 'yes';
      const { formatCapsuleContents } = await import('../../report/capsule-contents.js');
      printJson(capsule);
      print(`\n${formatCapsuleContents(capsule)}\n`);
      answers.prompt();
    }
    print('');
    return false;
  } finally {
    answers.close();
  }
}
