import { realpath } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import { ask } from '../ask.js';
import type { Environment } from '../options.js';

interface GitResult {
  ok: boolean;
  bytes: Buffer;
  text: string;
  /** What git printed when it gave up. Empty for a plain "no". */
  error: string;
}

/** The folder that a capsule describes: the repository around `cwd`, else `cwd` itself. */
export interface Project {
  root: string;
  cwd: string;
  isRepository: boolean;
  /** Why git refused a repository that is there. */
  gitError?: string;
  /** `remote.origin.url`, `core.autocrlf` and `core.eol`, each a line of its name and value. */
  settings: Promise<string>;
  /** Runs a git command that only reads, in `root`. Never rejects. */
  git(args: string[], timeoutMs?: number): Promise<GitResult>;
}

const settings = [
  'core.quotePath=false',
  'core.fsmonitor=false',
  'core.safecrlf=false',
  'diff.suppressBlankEmpty=false',
].flatMap((setting) => ['-c', setting]);

export async function findProject(cwd: string, env: Environment): Promise<Project> {
  const top = await gitIn(cwd, env)(['rev-parse', '--show-toplevel']);
  const root = top.ok ? await realpath(top.text) : cwd;
  const gitError = /not a git repository/.test(top.error) ? undefined : top.error.split('\n')[0];
  const git = gitIn(root, env);
  const read = git(['config', '--get-regexp', '^(remote\\.origin\\.url|core\\.(autocrlf|eol))$']);
  return { root, cwd, isRepository: top.ok, gitError, git, settings: read.then(({ text }) => text) };
}

/** A path as capsules spell it: from the root, with forward slashes. */
export function pathInProject(root: string, path: string): string {
  return relative(root, path).split(sep).join('/');
}

/** The entries of git's `-z` output. */
export function entriesOf({ text }: GitResult): string[] {
  return text.split('\0').filter(Boolean);
}

function gitIn(cwd: string, userEnv: Environment): Project['git'] {
  const kept = Object.entries(userEnv).filter(
    ([name]) => !/^GIT_(DIFF_OPTS|\w+_PATHSPECS|TRACE\w*)$/.test(name),
  );
  const env = { ...Object.fromEntries(kept), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LC_ALL: 'C' };
  return async (args, timeoutMs) => {
    const { exitCode, stdout, stderr } = await ask(['git', ...settings, ...args], { cwd, env, timeoutMs });
    const error = (exitCode ?? 0) > 1 ? stderr.toString().trim() : '';
    return { ok: exitCode === 0, bytes: stdout, text: stdout.toString().replace(/\n$/, ''), error };
  };
}
