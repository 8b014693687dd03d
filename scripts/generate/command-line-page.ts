import type { Command, Option } from 'commander';
import { commands } from '../../src/cli/commands/index.js';
import { createProgram } from '../../src/cli/program.js';
import { page, prose, table } from './markdown.js';

export function commandLinePage(): string {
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
    ...createProgram(commands).commands.flatMap((command) => commandBlocks(command, 'twin')),
  ]);
}

function commandBlocks(command: Command, parent: string): string[] {
  const invocation = `${parent} ${command.name()}`;
  const rows = [
    ...command.registeredArguments.map((argument) => [
      `\`<${argument.name()}>\``,
      prose(argument.description),
    ]),
    ...command.options.filter(({ hidden }) => !hidden).map(optionRow),
  ];
  return [
    `## ${invocation}`,
    `\`\`\`\n${invocation} ${command.usage()}\n\`\`\``,
    prose(command.description()),
    table(['Argument or option', 'Meaning'], rows),
    ...command.commands.flatMap((child) => commandBlocks(child, invocation)),
  ];
}

function optionRow({ flags, description, defaultValue }: Option): string[] {
  const hasDefault = ['string', 'number'].includes(typeof defaultValue);
  return [`\`${flags}\``, prose(description) + (hasDefault ? ` (default: ${defaultValue})` : '')];
}
