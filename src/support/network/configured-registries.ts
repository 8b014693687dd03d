import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { stringAt, valueAt } from '../shapes.js';
import { publicRegistries, type Registries } from './registries.js';
import { readIni, readSettings, readToml } from './settings-files.js';

type Env = NodeJS.ProcessEnv;

/**
 * Reads the settings that the package managers would, without starting them, which would cost a second.
 * `cwd` must be the user's own clone: what its `.npmrc` names becomes reachable.
 */
export async function configuredRegistries(cwd?: string, env: Env = process.env): Promise<Registries> {
  const [npm, python, go, cargo, maven] = await Promise.all([
    npmSettings(env, cwd),
    pythonIndexes(env),
    goProxy(env),
    cargoIndex(env),
    mavenMirror(env),
  ]);
  const scopes = Object.entries(npm).flatMap(([key, value]) => {
    const url = /^@[^:]+:registry$/.test(key) && baseUrl(value);
    return url ? [[key.slice(0, key.indexOf(':')), url]] : [];
  });
  return {
    npm: baseUrl(npm.registry) ?? publicRegistries.npm,
    npmScopes: Object.fromEntries(scopes),
    python,
    go: baseUrl(go) ?? publicRegistries.go,
    cargo: baseUrl(cargo) ?? publicRegistries.cargo,
    maven: baseUrl(maven) ?? publicRegistries.maven,
  };
}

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

async function pythonIndexes(env: Env): Promise<string[]> {
  const urls = (await pythonIndexLinks(env)).flatMap(({ link }) => baseUrl(link) ?? []);
  return urls.length > 0 ? [...new Set(urls)] : publicRegistries.python;
}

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
    ...publicRegistries.python,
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

async function goProxy(env: Env): Promise<string | undefined> {
  const file = env.GOENV || join(platformSettings(env), 'go/env');
  return firstGoProxy(env.GOPROXY || (await readIni(file))['']?.GOPROXY);
}

/** Of a `GOPROXY` list, which may also hold `direct` and `off`. */
export function firstGoProxy(list: string | undefined): string | undefined {
  const first = list?.split(/[,|]/).find((entry) => entry.includes('.') || entry.includes(':'));
  return first && !first.includes('://') ? `https://${first}` : first;
}

async function cargoIndex(env: Env): Promise<string | undefined> {
  const folder = resolve(env.CARGO_HOME || join(homeOf(env), '.cargo'));
  const settings = {
    ...(await readToml(join(folder, 'config.toml'))),
    ...(await readToml(join(folder, 'config'))),
  };
  const seen = new Set<string>();
  let source = 'crates-io';
  while (!seen.has(source)) {
    seen.add(source);
    source = stringAt(settings, 'source', source, 'replace-with') ?? source;
  }
  const index =
    stringAt(settings, 'source', source, 'registry') ??
    env[`CARGO_REGISTRIES_${source.toUpperCase().replaceAll('-', '_')}_INDEX`] ??
    stringAt(settings, 'registries', source, 'index');
  return index?.match(/^sparse\+(.*)/)?.[1];
}

async function mavenMirror(env: Env): Promise<string | undefined> {
  const folders = [
    join(homeOf(env), '.m2'),
    join(env.MAVEN_HOME ?? env.M2_HOME ?? '/usr/share/maven', 'conf'),
  ];
  const texts = await Promise.all(folders.map((folder) => readSettings(join(folder, 'settings.xml'))));
  const xml = texts.join('').replace(/<!--[\s\S]*?-->/g, '');
  const mirrors = [...xml.matchAll(/<mirror>([\s\S]*?)<\/mirror>/g)].map(([, body = '']) => {
    const field = (tag: string): string => new RegExp(`<${tag}>([^<]*)<`).exec(body)?.[1]?.trim() ?? '';
    return { url: field('url'), of: field('mirrorOf').split(/\s*,\s*/) };
  });
  const mirror =
    mirrors.find(({ of }) => of.join() === 'central') ??
    mirrors.find(
      ({ of }) => !of.includes('!central') && of.some((id) => ['central', '*', 'external:*'].includes(id)),
    );
  return mirror?.url.replace(/\$\{env\.(\w+)\}/g, (_match, name) => env[name] ?? '');
}

/** Without credentials or a query, and ending in a slash. Undefined for anything but a web address. */
export function baseUrl(text: string | undefined): string | undefined {
  const url = URL.parse(text ?? '');
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return url.origin + url.pathname.replace(/\/?$/, '/');
}

export function homeOf(env: Env): string {
  return env.HOME || homedir();
}

function xdgHome(env: Env): string {
  return env.XDG_CONFIG_HOME || join(homeOf(env), '.config');
}

function platformSettings(env: Env): string {
  if (process.platform === 'darwin') return join(homeOf(env), 'Library/Application Support');
  return env.APPDATA ?? xdgHome(env);
}
