import { programAt } from '../../ecosystems/programs.js';
import { simpleCommands } from '../../support/shell-words.js';

const SWALLOWS =
  /\|\|\s*(?:true|:|exit(?: 0)?|echo|printf)(?![\w-])(?! [1-9])|;\s*(?:true|:|exit 0|echo\b[^;&|]*)\s*$|\bset \+e\b|(?<!\|)\|\s*(?:cat|tee|head|tail)\b|(?<![&>])&\s*$/;
const DOES_NOTHING =
  /^(?:true|:|exit(?: 0)?|echo\b.*|printf\b.*|node (?:-e|-p|--eval|-v|--version)\b.*|.* --(?:version|help))?$/;

/** Whether a shell command hides the exit code of what it runs. */
export function swallowsFailure(command: string): boolean {
  return SWALLOWS.test(command);
}

/** The simple commands of a script that do some work, without the variables set for them. */
export function workingCommands(script: string): string[] {
  const commands = /^true\s*\|\|/.test(script) ? [] : simpleCommands(script).map((words) => words.join(' '));
  // An exit after `||` is only a fallback.
  const exit = /\|\|\s*exit/.test(script)
    ? -1
    : commands.findIndex((command) => /^exit(?: 0)?$/.test(command));
  return commands
    .slice(0, exit < 0 ? undefined : exit)
    .map((command) => command.split(' '))
    .map((words) => words.slice(Math.max(0, programAt(words))).join(' '))
    .filter((command) => !DOES_NOTHING.test(command));
}
