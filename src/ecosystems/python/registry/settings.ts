import { delimiter, isAbsolute, join } from 'node:path';
import {
  homeOf,
  platformSettings,
  readIni,
  readToml,
  xdgHome,
} from '../../../support/network/settings-files.js';
import { stringAt, valueAt } from '../../../support/shapes.js';
import type { Env } from '../../registry.js';
import { PUBLIC_INDEX } from './public.js';

/** The indexes as the user wrote them, logins included, with the names that uv knows them by. */
export async function pythonIndexLinks(env: Env): Promise<{ name: string | undefined; link: string }[]> {
  const [pip, uv] = await Promise.all([pipSettings(env), readToml(uvFile(env))]);
  const listed = valueAt(uv, 'index');
  const uvIndexes: unknown[] = Array.isArray(listed)
    ? listed.filter((index) => !valueAt(index, 'explicit'))
    : [];
  const uvDefault = uvIndexes.find((index) => valueAt(index, 'default'));
  const main = [
    env.PIP_INDEX_URL,
    env.UV_DEFAULT_INDEX,
    env.UV_INDEX_URL,
    pip['index-url'],
    stringAt(uvDefault, 'url'),
    stringAt(uv, 'index-url'),
    stringAt(uv, 'pip', 'index-url'),
    PUBLIC_INDEX,
  ].find(Boolean);
  const extra = [
    env.PIP_EXTRA_INDEX_URL ?? pip['extra-index-url'],
    env.UV_INDEX,
    env.UV_EXTRA_INDEX_URL,
    ...uvIndexes.filter((index) => index !== uvDefault).map((index) => stringAt(index, 'url')),
    ...[valueAt(uv, 'extra-index-url')].flat(),
  ];
  const words = [main, ...extra].flatMap((text) => (typeof text === 'string' ? text.split(/\s+/) : []));
  return words.map((word) => {
    // uv lets an index be written as `name=url`.
    const [, name, link = word] = /^([\w.-]+)=(.*)/.exec(word) ?? [];
    const entry = uvIndexes.find((index) => stringAt(index, 'url') === link);
    return { name: name ?? stringAt(entry, 'name'), link };
  });
}

async function pipSettings(env: Env): Promise<Record<string, string>> {
  const name = process.platform === 'win32' ? 'pip.ini' : 'pip.conf';
  const shared = (env.XDG_CONFIG_DIRS ?? '/etc/xdg').split(delimiter).map((folder) => join(folder, 'pip'));
  const user = [join(homeOf(env), '.pip'), join(xdgHome(env), 'pip'), join(platformSettings(env), 'pip')];
  const paths = [...shared, '/etc', ...user, env.VIRTUAL_ENV ?? ''].map((folder) => join(folder, name));
  if (env.PIP_CONFIG_FILE === '/dev/null') return {};
  const files = await Promise.all([...paths.filter(isAbsolute), env.PIP_CONFIG_FILE ?? ''].map(readIni));
  const entries = ['global', 'install'].flatMap((section) =>
    files.flatMap((file) => Object.entries(file[section] ?? {})),
  );
  return Object.fromEntries(entries.map(([key, value]) => [key.toLowerCase().replaceAll('_', '-'), value]));
}

function uvFile(env: Env): string {
  return env.UV_CONFIG_FILE ?? join(env.APPDATA ?? xdgHome(env), 'uv/uv.toml');
}
