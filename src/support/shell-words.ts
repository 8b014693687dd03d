// Shell text as words, for code that cannot wait for a full parser to load.
import { parse } from 'shell-quote';

const ENDS_COMMAND = /^(?:&&|\|\||\|&?|;;?|&|[()]|<\()$/;

/** Each simple command's words, without their quotes. A line that does not parse has none. */
export function simpleCommands(script: string): string[][] {
  const commands: string[][] = [];
  for (const line of script.replaceAll('`', ';').split(/(?<!\\)\r?\n/)) {
    commands.push([]);
    for (const token of tokensOf(line)) {
      if (typeof token === 'string') commands.at(-1)?.push(token);
      else if ('pattern' in token) commands.at(-1)?.push(token.pattern);
      else if ('op' in token && ENDS_COMMAND.test(token.op)) commands.push([]);
    }
  }
  return commands.filter((words) => words.length > 0);
}

/** Every word of a script, and of the scripts that it quotes for another program to run. */
export function allWords(script: string, depth = 0): string[] {
  return simpleCommands(script)
    .flat()
    .flatMap((word) => (/[\s;&|]/.test(word) && depth < 3 ? allWords(word, depth + 1) : word));
}

function tokensOf(line: string): ReturnType<typeof parse> {
  try {
    // A backslash is kept, since the text may hold a Windows path.
    return parse(line.replace(/\\\r?\n/g, ' '), (name) => `$${name}`, { escape: '\0' });
  } catch {
    return [];
  }
}
