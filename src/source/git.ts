import { execFile } from 'node:child_process';
import { diskFullError } from '../support/disk-full.js';
import { hasErrorCode, TwinError } from '../support/errors.js';

const MAX_OUTPUT_BYTES = 256 * 1024 * 1024;
const DISK_FULL =
  /(?:: No space left on device|: Dis[ck] quota exceeded|Out of diskspace|: unable to write new.index file)$/im;

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string | undefined>;
  cwd?: string;
  timeoutMs?: number;
}

/** git said no. The message is git's own. */
export class GitError extends TwinError {
  constructor(message: string) {
    super('git-failed', message);
  }
}

/** What git prints under the user's own settings, or null when it refuses. */
export async function askGit(args: string[], options: GitOptions): Promise<string | null> {
  const output = await unlessGitRefuses(
    runGit(args, { ...options, env: { ...userGitEnv(), ...options.env } }),
  );
  return output?.toString() ?? null;
}

/** Runs git with exactly the given variables. A verdict makes many short calls, which execa would double in cost. */
export function runGit(args: string[], options: GitOptions, signal?: AbortSignal): Promise<Buffer> {
  const { cwd, env, input, timeoutMs: timeout } = options;
  const settings = { cwd, env, timeout, signal, encoding: 'buffer', maxBuffer: MAX_OUTPUT_BYTES } as const;
  return new Promise((resolve, reject) => {
    const git = execFile('git', args, settings, (error, stdout, stderr) => {
      if (signal?.aborted) reject(signal.reason);
      else if (!error) resolve(stdout);
      else if (hasErrorCode(error, 'ENOENT'))
        reject(
          new TwinError('git-missing', 'git is not on the PATH', { hint: 'Install git and try again.' }),
        );
      else if (DISK_FULL.test(stderr.toString())) reject(diskFullError(error));
      else if (error.killed) reject(new GitError('git timed out'));
      else reject(new GitError(stderr.toString().trim() || `git failed (${error.signal ?? error.code})`));
    });
    // git may stop reading, and its exit code then tells why.
    git.stdin?.on('error', () => {}).end(input);
  });
}

export async function unlessGitRefuses<T>(work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof GitError) return null;
    throw error;
  }
}

/** The user's variables, less those that would point git at another repository, as they do in a hook. */
export function userGitEnv(): Record<string, string | undefined> {
  const pointers = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|(ALTERNATE_)?OBJECT_DIRECTOR(Y|IES))$/;
  const kept = Object.entries(process.env).filter(([name]) => !pointers.test(name));
  return { ...Object.fromEntries(kept), GIT_TERMINAL_PROMPT: '0', LANGUAGE: 'en' };
}
