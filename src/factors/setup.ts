import type { Situation } from './situation.js';

/** How a machine gives a command its situation. Each factor adds its part. */
export interface Setup {
  /** The project's files. */
  readonly paths: readonly string[];
  fork: { timeZone?: string; cpus?: number; superuser?: boolean };
  /** OS locales to supply. */
  locales: string[];
  clock: string | null;
  /** Where the project really is. */
  root: string;
  cwd: string;
  env: Record<string, string>;
  umask?: number;
  terminal?: NonNullable<Situation['terminal']>;
  input?: string;
  files: { path: string; content: string | Buffer; mode?: number }[];
  /** Those of twin's guest programs that it needs in `guestPaths.root`. */
  programs: string[];
  /** Shell text that runs once on the machine, in the project's folder. */
  prepare: string[];
  /** Shell text that runs in the command's own process, before it. */
  enter: string[];
  /** Shell text that runs `"$@"` in new namespaces, outermost first. */
  wrappers: string[];
  checks: Check[];
}

export interface Check {
  /** The factor's key. */
  key: string;
  /** A shell condition that holds where the command would run, if the factor took effect. */
  test: string;
  /** What the report says if it did not. */
  note: string;
}

/** The command line that runs `argv` in the situation. */
export function within({ enter, wrappers }: Setup, argv: string[]): string[] {
  const scripts = enter.length > 0 ? [...wrappers, [...enter, 'exec "$@"'].join('\n')] : wrappers;
  return [...scripts.flatMap((script) => ['/bin/sh', '-c', script, 'twin']), ...argv];
}
