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
  const [reached = ''] = script.split(/(?:^|&&|;)\s*exit(?: 0)?\s*(?:$|&&|;|#)|(?:^|\s)#|^true\s*\|\|/, 1);
  return reached
    .replace(/(-e|-p|--eval) (?:"[^"]*"|'[^']*')/g, '$1')
    .split(/&&|\|\||;/)
    .map((command) => command.trim().replace(/^(?:(?:cross-env|env|npx|\w+=\S*) +)+/, ''))
    .filter((command) => !DOES_NOTHING.test(command));
}
