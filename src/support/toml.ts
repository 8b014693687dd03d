import { LRUCache } from 'lru-cache';
import { parse, TomlError } from 'smol-toml';
import { TwinError } from './errors.js';

const parsed = new LRUCache<string, Record<string, unknown>>({ max: 200 });

export function parseToml(text: string, path: string): Record<string, unknown> {
  try {
    const table = parsed.get(text) ?? parse(text);
    parsed.set(text, table);
    return table;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the parser's message quotes the file, which may hold a token.
    const why = `${error.message.split('\n')[0]} (line ${error.line})`;
    throw new TwinError('invalid-manifest', `${path} is not valid TOML: ${why}`, {
      hint: 'Correct the file.',
    });
  }
}
