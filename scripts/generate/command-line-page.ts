import type { Command, Option } from 'commander';
import { commands } from '../../src/cli/commands/index.js';
import { createProgram } from '../../src/cli/program.js';
import { hasRow, names, page, prose, table } from './markdown.js';

const RUN_COMMANDS = ['replay', 'verify', 'bisect'];

export function commandLinePage(): string {
  const program = createProgram(commands);
  const shared = commonOptions(program.commands.filter(takesRunOptions));
  return page('Command line', [
    'Reports go to stdout and progress to stderr. Colour and spinners appear only on a terminal, and never under `NO_COLOR`.',
    table(
      ['Exit code', 'Meaning'],
      [
        ['0', 'Success, as each command defines it'],
        ['1', 'Any other verdict, or an error'],
        ['2', 'A usage error'],
        ['130', 'Stopped by Ctrl-C or SIGTERM, once its machines have stopped'],
      ],
    ),
    'An error is a sentence and a next step. `TWIN_DEBUG=1` adds its stack trace.',
    ...program.commands.flatMap((command) =>
      commandBlocks(command, 'twin', takesRunOptions(command) ? shared : []),
    ),
    '## Run options',
    `For ${names(RUN_COMMANDS)}.`,
    table(['Option', 'Meaning'], shared),
  ]);
}

function takesRunOptions(command: Command): boolean {
  return RUN_COMMANDS.includes(command.name());
}

function commonOptions(group: Command[]): string[][] {
  const [first = [], ...others] = group.map(optionRows);
  return first.filter((row) => others.every((rows) => hasRow(rows, row)));
}

/** The rows in `shared` are left to their own section. */
function commandBlocks(command: Command, parent: string, shared: string[][] = []): string[] {
  const invocation = `${parent} ${command.name()}`;
  const rows = [
    ...command.registeredArguments
      .filter(({ description }) => description)
      .map((argument) => [`\`<${argument.name()}>\``, prose(argument.description)]),
    ...optionRows(command).filter((row) => !hasRow(shared, row)),
  ];
  return [
    `## ${invocation}`,
    `\`\`\`\n${invocation} ${command.usage()}\n\`\`\``,
    prose(command.description()),
    table(['Argument', 'Meaning'], rows),
    shared.length > 0 ? 'It also takes the [run options](#run-options).' : '',
    ...command.commands.flatMap((child) => commandBlocks(child, invocation)),
  ];
}

function optionRows(command: Command): string[][] {
  return command.options.filter(({ hidden }) => !hidden).map(optionRow);
}

function optionRow({ flags, description, defaultValue }: Option): string[] {
  const hasDefault = ['string', 'number'].includes(typeof defaultValue);
  return [`\`${flags}\``, prose(description) + (hasDefault ? ` (default: ${defaultValue})` : '')];
}
