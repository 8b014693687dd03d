import { stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { HostProject } from '../../ecosystem.js';
import { programName } from '../../paths.js';
import { isInterpreter, optionValues } from '../command.js';
import { namesIn } from './host-files.js';
import { interpreterIn, interpreterOfProgram } from './launchers.js';
import { poetryEnvironment } from './poetry-environment.js';

/** How to start the interpreter behind a Python command. `folder` is the project's, on the host. */
export async function interpreterOf(
  words: string[],
  folder: string,
  host: HostProject,
): Promise<string[] | undefined> {
  const [program, ...args] = words;
  // Only the script's shell knows what a variable stands for.
  if (program === undefined || program.includes('$')) return undefined;
  const name = programName(program);
  const module = isInterpreter(program) && args[0] === '-m' ? args[1] : undefined;
  const ask = async (argv: string[]): Promise<string | undefined> =>
    (await host.run(argv, { cwd: folder }))?.trim().split(/\r?\n/).at(-1);

  if (name === 'tox' || module === 'tox') return interpreterIn(await toxEnvironment(args, folder, host));
  if (name === 'uv') {
    const configured = args.includes('--active') ? host.env.VIRTUAL_ENV : host.env.UV_PROJECT_ENVIRONMENT;
    const own = interpreterIn(resolve(folder, configured ?? '.venv'));
    const found = own ? undefined : await ask([program, 'python', 'find', '--no-python-downloads']);
    return found ? [found] : own;
  }
  if (name === 'poetry') {
    return interpreterIn(
      (await poetryEnvironment(folder, host)) ?? (await ask([program, 'env', 'info', '--path'])),
    );
  }
  if (name === 'pipenv') return interpreterIn(await ask([program, '--venv']));
  if (name === 'hatch') return interpreterIn(await ask([program, 'env', 'find']));
  if (name === 'pdm') return interpreterIn(join(folder, '.venv'));

  const outer = host.argv.slice(0, Math.max(0, host.argv.indexOf(program)));
  if (/conda|mamba/.test(programName(outer[0] ?? ''))) return [...outer, 'python'];
  if (name === 'py') return [program, ...args.slice(0, 1).filter((arg) => /^-(?:\d|V:)/.test(arg))];
  return isInterpreter(program) ? [program] : interpreterOfProgram(program, host);
}

/** For a command that does not show its interpreter: the active environment, the project's, or the `PATH`'s. */
export function likelyInterpreters(folder: string, { env }: HostProject): string[][] {
  const environments = [env.VIRTUAL_ENV, join(folder, '.venv'), join(folder, 'venv'), env.CONDA_PREFIX];
  return [...environments.map(interpreterIn).filter((found) => found !== undefined), ['python3'], ['python']];
}

/** The one that is named, or else the one that ran last. */
async function toxEnvironment(
  args: string[],
  folder: string,
  { env }: HostProject,
): Promise<string | undefined> {
  const work = resolve(folder, optionValues(args, '--workdir')[0] ?? env.TOX_WORK_DIR ?? '.tox');
  const named = (optionValues(args, '-e')[0] ?? env.TOXENV)?.split(',')[0];
  if (named) return join(work, named);
  const paths = (await namesIn(work)).filter((name) => !name.startsWith('.')).map((name) => join(work, name));
  const ranAt = async (path: string): Promise<number> =>
    (await stat(join(path, 'log')).catch(() => null))?.mtimeMs ?? 0;
  const runs = await Promise.all(paths.map(async (path) => ({ path, at: await ranAt(path) })));
  return runs.sort((a, b) => b.at - a.at)[0]?.path;
}
