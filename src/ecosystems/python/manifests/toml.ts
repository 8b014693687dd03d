import { LRUCache } from 'lru-cache';
import { parse } from 'smol-toml';
import { messageOf, TwinError } from '../../../support/errors.js';
import { recordOf, valueAt } from '../../../support/shapes.js';
import type { ProjectFiles } from '../../ecosystem.js';

export type Table = Record<string, unknown>;

const parsed = new LRUCache<string, Table>({ max: 200 });

/** A missing file reads as an empty table. */
export async function readToml(files: Pick<ProjectFiles, 'read'>, path: string): Promise<Table> {
  return parseToml((await files.read(path)) ?? '', path);
}

export function parseToml(text: string, path: string): Table {
  try {
    const table = parsed.get(text) ?? parse(text);
    parsed.set(text, table);
    return table;
  } catch (cause) {
    throw new TwinError('invalid-manifest', `${path} is not valid TOML: ${messageOf(cause)}`, {
      hint: 'Correct the file.',
      cause,
    });
  }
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
