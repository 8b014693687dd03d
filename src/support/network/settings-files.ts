import { readFile } from 'node:fs/promises';
import { messageOf, TwinError } from '../errors.js';

/** Empty for a file that is absent or unreadable, as the package managers treat it. */
export async function readSettings(path: string): Promise<string> {
  return new TextDecoder().decode(await readFile(path).catch(() => undefined));
}

type Ini = Record<string, Record<string, string>>;

export async function readIni(path: string): Promise<Ini> {
  return parseIni(await readSettings(path));
}

/** Values by section and key, in the dialects of npm, pip and Go. Keys above any section are under `''`. */
export function parseIni(content: string): Ini {
  let section: Record<string, string> = {};
  const sections: Ini = { '': section };
  let lastKey = '';
  for (const line of content.split(/[\r\n]+/)) {
    const text = line.replace(/(?:^|\s)[#;].*/s, '').trim();
    const [, key, value = ''] = /^([^=]+)=(.*)/.exec(text) ?? /^([\w-]+):(.*)/.exec(text) ?? [];
    if (/^\[.*\]$/.test(text)) {
      section = {};
      sections[text.slice(1, -1)] = section;
    } else if (/^\s+https?:\/\//.test(line)) section[lastKey] += ` ${text}`;
    else if (key) {
      lastKey = key.trim().replace(/^"(.*)"$/, '$1');
      section[lastKey] = value.trim().replace(/^(["'])(.*)\1$/, '$2');
    }
  }
  return sections;
}

export async function readToml(path: string): Promise<Record<string, unknown>> {
  const text = await readSettings(path);
  if (!text) return {};
  const { parse } = await import('smol-toml');
  try {
    return parse(text);
  } catch (cause) {
    // The rest of the parser's message quotes the file, which may hold a token.
    throw new TwinError('settings', `cannot read ${path}: ${messageOf(cause).split('\n')[0]}`, {
      hint: 'Mend that file: twin reads it to learn which registry you use.',
    });
  }
}
