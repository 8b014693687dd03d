import { join, resolve } from 'node:path';
import envPaths from 'env-paths';

/** A path for what twin can rebuild: layers, toolchains and fetched commits. */
export function cachePath(...parts: string[]): string {
  const home = process.env.TWIN_HOME;
  return join(home ? resolve(home, 'cache') : envPaths('twin', { suffix: '' }).cache, ...parts);
}

/** A path for what twin cannot rebuild: run records, saved edits and machine state. */
export function statePath(...parts: string[]): string {
  const home = process.env.TWIN_HOME;
  return join(home ? resolve(home) : envPaths('twin', { suffix: '' }).data, ...parts);
}
