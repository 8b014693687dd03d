import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { homeOf, readIni } from '../../../support/network/settings-files.js';
import type { Env } from '../../registry.js';

export async function npmSettings(env: Env, cwd?: string): Promise<Record<string, string>> {
  const variables: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value && /^npm_config_/i.test(name))
      variables[name.slice('npm_config_'.length).toLowerCase()] = value;
  }
  const read = async (path: string): Promise<Record<string, string>> => (await readIni(path))[''] ?? {};
  const user = await read(variables.userconfig ?? join(homeOf(env), '.npmrc'));
  const nodeFolder = dirname(await realpath(process.execPath));
  const prefix =
    variables.prefix ?? user.prefix ?? (process.platform === 'win32' ? nodeFolder : dirname(nodeFolder));
  const global = await read(variables.globalconfig ?? join(prefix, 'etc/npmrc'));
  const project = cwd ? await read(projectNpmrc(resolve(cwd))) : {};
  // A project's file is not expanded: it could spell one of the user's secrets into a URL.
  const expanded = Object.entries({ ...global, ...user }).map(([key, value]) => [
    key,
    value.replace(/\$\{(\w+)\??\}/g, (_match, name) => env[name] ?? ''),
  ]);
  return { ...Object.fromEntries(expanded), ...project, ...variables };
}

/** The nearest one between `cwd` and the clone's root. */
function projectNpmrc(cwd: string): string {
  const files: string[] = [];
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    files.push(join(folder, '.npmrc'));
    if (existsSync(join(folder, '.git'))) return files.find((file) => existsSync(file)) ?? '';
  }
  return join(cwd, '.npmrc');
}
