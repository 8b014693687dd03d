import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { isatty } from 'node:tty';
import { Command } from 'commander';
import { DEFAULT_CAPSULE_FILE } from '../../capture/options.js';
import { usageError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import { shellWord } from '../../support/shell.js';
import { collect } from '../arguments.js';
import { interrupt, interruptSignal } from '../interrupt.js';
import { print, printJson } from '../output.js';

interface Flags {
  out: string;
  includeEnv?: string[];
  includeFile?: string[];
  bundle?: boolean;
  salt?: string;
  yes?: boolean;
}

const PASSED =
  'The command passed. A passing capsule is still of use: `twin inspect` and `twin bisect` compare it with a failing one.';
const PUBLIC = 'Nothing is uploaded. Once you post the capsule, its diff, files and output will be public.';

export function captureCommand(): Command {
  return new Command('capture')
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
    .option('--salt <text>', 'record a salted hash of each other variable, to compare private values')
    .option('-y, --yes', 'write without asking (required without a terminal)')
    .action(run);
}

async function run(argv: string[], { yes, includeFile, ...flags }: Flags): Promise<void> {
  if (argv.length === 0)
    throw usageError('no command to capture', 'Give one, as in: twin capture -- npm test');
  if (!yes && !(isatty(0) && isatty(1))) {
    throw usageError(
      'there is no terminal to review the capsule on',
      'Pass --yes to write it without a prompt.',
    );
  }
  const { capture, writeCapsule } = await import('../../capture/index.js');
  const { formatCapsuleSummary } = await import('../../report/capsule-summary.js');
  const signal = interruptSignal();
  const options = { ...flags, argv, includeFiles: includeFile, cwd: process.cwd(), signal };
  const { capsule, warnings } = await capture({ ...options, origin: 'shell' });

  print(`\n${formatCapsuleSummary(capsule, { full: true })}\n`);
  if (capsule.command.outcome === 'pass') print(PASSED);
  for (const warning of warnings) process.stderr.write(`Warning: ${printable(warning)}\n`);
  print(PUBLIC);
  if (!yes && !(await confirm(flags.out, capsule, signal))) {
    print('Nothing written.');
    process.exitCode = signal.aborted ? 130 : 1;
    return;
  }
  signal.throwIfAborted();
  await writeCapsule(resolve(flags.out), capsule);
  print(`Wrote ${flags.out}\nReview it any time with: twin inspect ${shellWord(flags.out)}`);
}

async function confirm(out: string, capsule: unknown, signal: AbortSignal): Promise<boolean> {
  const prompt = `Write ${out}? [y]es / [n]o / [v]iew full JSON: `;
  const answers = createInterface({ input: process.stdin, output: process.stdout, prompt, signal });
  answers.on('SIGINT', () => interrupt(130));
  try {
    answers.prompt();
    for await (const line of answers) {
      const answer = line.trim().toLowerCase();
      if (answer !== 'v' && answer !== 'view') return answer === 'y' || answer === 'yes';
      printJson(capsule);
      answers.prompt();
    }
    print('');
    return false;
  } finally {
    answers.close();
  }
}
