import { recordOf, valueAt } from '../../../support/shapes.js';
import { parseToml } from '../../../support/toml.js';
import type { ProjectFiles } from '../../ecosystem.js';

export type Table = Record<string, unknown>;

/** A missing file reads as an empty table. */
export async function readToml(files: Pick<ProjectFiles, 'read'>, path: string): Promise<Table> {
  return parseToml((await files.read(path)) ?? '', path);
}

/** The table under these keys, or an empty one. */
export function tableAt(value: unknown, ...keys: string[]): Table {
  return recordOf(valueAt(value, ...keys));
}

/** For the many settings that take one value or a list of them. */
export function itemsOf(value: unknown): unknown[] {
  return [value ?? []].flat();
}

export function textsOf(value: unknown): string[] {
  return itemsOf(value).filter((item) => typeof item === 'string');
}
