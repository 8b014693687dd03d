import { join } from 'node:path';
import { unescape as unescapeQuery } from 'node:querystring';
import { baseUrl, homeOf, npmSettings, pythonIndexLinks } from './configured-registries.js';
import { publicRegistries, type RegistryAuth } from './registries.js';
import { readSettings } from './settings-files.js';

type Env = NodeJS.ProcessEnv;

/** It lives in the memory of host processes only: never put one in a policy, a record or a message. */
export interface RegistryLogin extends Credential {
  kind: 'npm' | 'python';
  /** The base URL. */
  registry: string;
}

interface Credential {
  authorization: string;
  /** The texts that would give it away. */
  secrets: string[];
}

/** For what the host downloads for itself. A registry's files can lie anywhere on its origin. */
export async function loginHeader(
  url: string,
  auth: RegistryAuth | undefined,
): Promise<Record<string, string>> {
  const nearness = ({ registry }: RegistryLogin): number => (url.startsWith(registry) ? registry.length : 0);
  const [login] = (auth ? await loginsOf(auth) : [])
    .filter(({ registry }) => new URL(registry).origin === URL.parse(url)?.origin)
    .sort((a, b) => nearness(b) - nearness(a));
  return login ? { authorization: login.authorization } : {};
}

/** The logins that a run was given leave to use. */
export async function loginsOf({ registries, settingsFolder }: RegistryAuth): Promise<RegistryLogin[]> {
  return (await registryLogins(settingsFolder)).filter(({ registry }) => registries.includes(registry));
}

/** The user's logins for their configured registries, from where npm, pip and uv would take them. */
export async function registryLogins(cwd?: string, env: Env = process.env): Promise<RegistryLogin[]> {
  const logins = (await Promise.all([npmLogins(cwd, env), pythonLogins(env)])).flat();
  // fetch would quote a value that no header can hold in its error.
  return logins.filter(({ authorization }) => /^\w+ [\x21-\x7e]+$/.test(authorization));
}

async function npmLogins(cwd: string | undefined, env: Env): Promise<RegistryLogin[]> {
  const entries = Object.entries(await npmSettings(env, cwd));
  const settings = new Map(entries.map(([key, value]) => [key.toLowerCase(), value]));
  const links = entries.flatMap(([key, value]) => (/^@[^:]+:registry$/.test(key) ? value : []));
  const read = (key: string): string =>
    (settings.get(key.toLowerCase()) ?? '').replace(/\$\{(\w+)\??\}/g, (_match, name) => env[name] ?? '');
  const credentialAt = (prefix: string): Credential | null => {
    const [token, encoded] = [read(`${prefix}:_authToken`), read(`${prefix}:_auth`)];
    if (token) return { authorization: `Bearer ${token}`, secrets: [token] };
    const [user = '', password = ''] = encoded
      ? fromBase64(encoded).split(/:(.*)/s)
      : [read(`${prefix}:username`), fromBase64(read(`${prefix}:_password`))];
    return basic(user, password);
  };
  return [settings.get('registry') ?? publicRegistries.npm, ...links].flatMap((link) => {
    const registry = baseUrl(link);
    const credential = registry && (inLink(link) ?? npmPrefixes(registry).map(credentialAt).find(Boolean));
    return registry && credential ? { kind: 'npm', registry, ...credential } : [];
  });
}

/** npm files a login under `//host/path/`, and takes the longest that leads to the registry. */
function npmPrefixes(registry: string): string[] {
  const { host, pathname } = new URL(registry);
  const parts = `//${host}${pathname}`.split('/').slice(0, -1);
  const paths = parts.map((_, at) => parts.slice(0, at + 1).join('/')).slice(2);
  return paths.toReversed().flatMap((path) => [`${path}/`, path]);
}

async function pythonLogins(env: Env): Promise<RegistryLogin[]> {
  const [indexes, netrc] = await Promise.all([
    pythonIndexLinks(env),
    readSettings(env.NETRC ?? join(homeOf(env), process.platform === 'win32' ? '_netrc' : '.netrc')),
  ]);
  return indexes.flatMap(({ name = '', link }) => {
    const registry = baseUrl(link);
    if (!registry) return [];
    const prefix = `UV_INDEX_${name.toUpperCase().replace(/\W/g, '_')}`;
    const credential =
      inLink(link) ??
      basic(env[`${prefix}_USERNAME`] ?? '', env[`${prefix}_PASSWORD`] ?? '') ??
      inNetrc(netrc, new URL(registry).hostname);
    return credential ? { kind: 'python', registry, ...credential } : [];
  });
}

/** The `default` entry does not count: it was not meant for this registry. */
function inNetrc(text: string, host: string): Credential | null {
  const words = text.replace(/^[ \t]*#.*/gm, '').match(/"[^"]*"|\S+/g) ?? [];
  const fields = new Map<string, string>();
  let isWanted = false;
  for (let at = 0; at < words.length; at += words[at] === 'default' ? 1 : 2) {
    const [key = '', value = ''] = words.slice(at, at + 2);
    if (key === 'machine' || key === 'default') isWanted = fields.size === 0 && value === host;
    else if (isWanted) fields.set(key, value.replace(/^"(.*)"$/, '$1'));
  }
  return basic(fields.get('login') ?? '', fields.get('password') ?? '');
}

function inLink(link: string): Credential | null {
  const { username, password } = new URL(link);
  return basic(unescapeQuery(username), unescapeQuery(password));
}

function basic(user: string, password: string): Credential | null {
  if (!user && !password) return null;
  const encoded = Buffer.from(`${user}:${password}`).toString('base64');
  const secret = password || user;
  return { authorization: `Basic ${encoded}`, secrets: [encoded, secret, encodeURIComponent(secret)] };
}

function fromBase64(text: string): string {
  return Buffer.from(text, 'base64').toString();
}
