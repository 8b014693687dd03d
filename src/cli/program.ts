import { Command } from 'commander';
import { twinVersion } from '../support/package.js';
import { printable } from '../support/printable.js';
import { withErrorBoundary } from './boundary.js';

export function runProgram(commands: (() => Command)[]): Promise<void> {
  return withErrorBoundary(() => createProgram(commands).parseAsync());
}

export function createProgram(commands: (() => Command)[]): Command {
  const program = new Command('twin')
    .description(
      'Capture a failing command, rebuild its environment in a sandbox, and get a verdict on a fix.',
    )
    .version(twinVersion)
    .enablePositionalOptions();
  for (const create of commands) program.addCommand(create());
  reportToBoundary(program, 'twin');
  return program;
}

/** Makes commander throw instead of exiting, and end each complaint with where to find help. */
function reportToBoundary(command: Command, invocation: string): void {
  command
    .exitOverride()
    .showHelpAfterError(`Run \`${invocation} --help\` for the usage.`)
    .configureOutput({ outputError: (text, write) => write(printable(text).replace(/^error:/, 'twin:')) });
  for (const child of command.commands) reportToBoundary(child, `${invocation} ${child.name()}`);
}
