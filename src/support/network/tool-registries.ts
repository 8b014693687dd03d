import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { hasErrorCode } from '../errors.js';
import { keyOf } from '../hash.js';
import { cachePath } from '../home.js';
import { readJson, writeJson } from '../json-file.js';
import { baseUrl } from './registries.js';

type Env = NodeJS.ProcessEnv;

const FRESH_MS = 24 * 60 * 60_000;
const PATIENCE_MS = 60_000;

interface Question {
  /** The first that is installed answers. */
  programs: string[];
  args: string[];
  env?: Env;
  read(output: string): string | undefined;
}

/** The registry that a tool uses. It may take a second to start, so an answer is kept for a day. It is kept without its login. */
export async function askTool(question: Question, env: Env): Promise<string | null> {
  const path = cachePath('registries', `${keyOf(question.programs, env.PATH)}.json`);
  const known = readJson<{ url: string | null; askedAtMs: number }>(path);
  if (known && Date.now() - known.askedAtMs < FRESH_MS) return known.url;
  const url = baseUrl(question.read(await outputOf(question, env))) ?? null;
  mkdirSync(cachePath('registries'), { recursive: true });
  writeJson(path, { url, askedAtMs: Date.now() });
  return url;
}

/** Not in the current folder, whose `go.mod` or `.python-version` may be a stranger's. */
async function outputOf({ programs, args, env: own }: Question, env: Env): Promise<string> {
  const options = {
    cwd: homedir(),
    env: { ...env, COLUMNS: '1000', NO_COLOR: '1', ...own },
    timeout: PATIENCE_MS,
    windowsHide: true,
  };
  for (const program of programs) {
    try {
      return (await promisify(execFile)(program, args, options)).stdout;
    } catch (error) {
      if (!hasErrorCode(error, 'ENOENT')) break;
    }
  }
  return '';
}
