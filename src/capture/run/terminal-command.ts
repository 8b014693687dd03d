import type { Launch } from './launch.js';

/** What a terminal starts. Windows runs a `.cmd` or `.bat` shim only through `cmd.exe`, as one line. */
export function terminalCommand(
  { program, argv: [name = '', ...args], env }: Pick<Launch, 'program' | 'argv' | 'env'>,
  platform: NodeJS.Platform,
): { file: string; args: string[] | string } {
  if (platform !== 'win32') return { file: name, args };
  if (!/\.(cmd|bat)$/i.test(program)) return { file: program, args };
  const line = [escapeForCmd(program), ...args.map((argument) => escapeForCmd(quote(argument)))].join(' ');
  return { file: env.COMSPEC ?? 'cmd.exe', args: `/d /s /c "${line}"` };
}

function quote(argument: string): string {
  // Backslashes are special only before a quote, the closing one included.
  const escaped = argument.replace(/(\\+)("?)|"/g, (match, slashes = '', _quote, at: number) => {
    if (match.endsWith('"')) return `${slashes}${slashes}\\"`;
    return at + match.length === argument.length ? slashes + slashes : slashes;
  });
  return `"${escaped}"`;
}

function escapeForCmd(text: string): string {
  return text.replace(/[()%!^"<>&|;, ]/g, '^$&');
}
