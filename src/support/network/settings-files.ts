import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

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
  return text ? (await import('../toml.js')).parseToml(text, path) : {};
}

export function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}

export function xdgHome(env: NodeJS.ProcessEnv): string {
  return env.XDG_CONFIG_HOME || join(homeOf(env), '.config');
}

export function platformSettings(env: NodeJS.ProcessEnv): string {
  if (process.platform === 'darwin') return join(homeOf(env), 'Library/Application Support');
  return env.APPDATA ?? xdgHome(env);
}
