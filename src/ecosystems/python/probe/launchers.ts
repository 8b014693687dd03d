import { existsSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { HostProject } from '../../ecosystem.js';
import { programName } from '../../paths.js';
import { isInterpreter } from '../command.js';

const LAYOUTS = ['bin/python', 'Scripts/python.exe', 'python.exe'];

/** The interpreter of a virtual or conda environment, in any system's layout. */
export function interpreterIn(environment: string | undefined): string[] | undefined {
  const found =
    environment && LAYOUTS.map((layout) => join(environment, layout)).find((path) => existsSync(path));
  return found ? [found] : undefined;
}

/** The interpreter that starts a program such as `pytest`. Undefined when it is no Python program. */
export async function interpreterOfProgram(
  program: string,
  host: HostProject,
): Promise<string[] | undefined> {
  const path = await throughShim(findProgram(program, host), host);
  if (!path) return undefined;
  // On Windows a launcher is a binary, in the Scripts folder of its environment.
  if (/\.exe$/i.test(path))
    return /scripts$/i.test(dirname(path)) ? interpreterIn(dirname(dirname(path))) : undefined;
  const interpreter = (await shebangOf(path))?.find(isInterpreter);
  return interpreter ? [interpreter] : undefined;
}

/** The words of a script's first line, or of the `exec` line that installers write for long paths. */
export async function shebangOf(path: string): Promise<string[] | undefined> {
  const file = await open(path).catch(() => null);
  const start = await file?.read(Buffer.alloc(2048), 0, 2048, 0).catch(() => null);
  await file?.close();
  const [first = '', second = ''] = start?.buffer.toString('utf8', 0, start.bytesRead).split(/\r?\n/) ?? [];
  if (!first.startsWith('#!')) return undefined;
  const [, wrapped] = /^'''exec' (.+) "\$0"/.exec(second) ?? [];
  if (!wrapped) return first.slice(2).trim().split(/\s+/);
  return [wrapped.replace(/^"\$\(dirname .*\)"/, () => dirname(path)).replace(/["']/g, '')];
}

function findProgram(program: string, { cwd, env, platform }: HostProject): string | undefined {
  const isWindows = platform === 'win32';
  const searchPath = Object.entries(env).find(
    ([name]) => (isWindows ? name.toUpperCase() : name) === 'PATH',
  )?.[1];
  const folders = /[/\\]/.test(program) ? [cwd] : (searchPath ?? '').split(isWindows ? ';' : ':');
  const names = isWindows
    ? ['.exe', '.bat', ''].map((end) => program.replaceAll('\\', '/') + end)
    : [program];
  return folders
    .flatMap((folder) => names.map((name) => resolve(cwd, folder, name)))
    .find((path) => existsSync(path));
}

async function throughShim(path: string | undefined, host: HostProject): Promise<string | undefined> {
  const [, manager, home] = /(pyenv|asdf|mise)([^/\\]*)[/\\]shims[/\\][^/\\]+$/.exec(path ?? '') ?? [];
  if (!path || !manager) return path;
  const beside = join(dirname(dirname(path)), 'bin', manager);
  const program = !home && existsSync(beside) ? beside : manager;
  return (await host.run([program, 'which', programName(path)]))?.trim().split(/\r?\n/).at(-1);
}
