import { execFile } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { promisify } from 'node:util';
import { hasErrorCode } from '../errors.js';
import { keyOf } from '../hash.js';
import { cachePath } from '../home.js';
import { readJson, writeJson } from '../json-file.js';
import { baseUrl, firstGoProxy } from './configured-registries.js';
import { publicRegistries, type Registries } from './registries.js';

type Env = NodeJS.ProcessEnv;

const FRESH_MS = 24 * 60 * 60_000;
const PATIENCE_MS = 60_000;

interface Question {
  /** The first that is installed answers. */
  programs: string[];
  args: string[];
  read(output: string): string | undefined;
}

// `pip config` shows settings only, and the help shows the index that is in effect.
const PIP: Question = {
  programs: ['pip', 'pip3'],
  args: ['install', '--help'],
  read: (output) => /Package Index \(default:? (\S+)\)/.exec(output)?.[1],
};
const GO: Question = {
  programs: ['go'],
  args: ['env', 'GOPROXY'],
  read: (output) => firstGoProxy(output.trim()),
};

/**
 * Where the user's settings name no registry for one of these ecosystems, asks its tool: an installation
 * can bring a mirror of its own. cargo and Maven have no such question.
 */
export async function withToolRegistries(
  registries: Registries,
  ecosystems: string[],
  env: Env = process.env,
): Promise<Registries> {
  const [index = '', ...extraIndexes] = registries.python;
  const [pip, go] = await Promise.all([
    ecosystems.includes('python') && publicRegistries.python.includes(index) ? answerTo(PIP, env) : null,
    ecosystems.includes('go') && registries.go === publicRegistries.go ? answerTo(GO, env) : null,
  ]);
  return { ...registries, python: [...new Set([pip ?? index, ...extraIndexes])], go: go ?? registries.go };
}

/** pip takes a second to start, so an answer is kept for a day. It is kept without its login. */
async function answerTo(question: Question, env: Env): Promise<string | null> {
  const path = cachePath('registries', `${keyOf(question.programs, env.PATH)}.json`);
  const known = readJson<{ url: string | null; askedAtMs: number }>(path);
  if (known && Date.now() - known.askedAtMs < FRESH_MS) return known.url;
  const url = baseUrl(question.read(await outputOf(question, env))) ?? null;
  mkdirSync(cachePath('registries'), { recursive: true });
  writeJson(path, { url, askedAtMs: Date.now() });
  return url;
}

/** Not in the current folder, whose `go.mod` or `.python-version` may be a stranger's. */
async function outputOf({ programs, args }: Question, env: Env): Promise<string> {
  const options = {
    cwd: homedir(),
    env: { ...env, COLUMNS: '1000', NO_COLOR: '1', GOTOOLCHAIN: 'local' },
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
