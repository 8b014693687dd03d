import { baseUrl } from '../../../support/network/registries.js';
import {
  basic,
  type Credential,
  inLink,
  type RegistryLogin,
} from '../../../support/network/registry-logins.js';
import type { Env } from '../../registry.js';
import { PUBLIC_REGISTRY } from './public.js';
import { npmSettings } from './settings.js';

// A registry's other pages list tokens and accounts, and its host may serve more.
const FILE = /\/-\/(?:@[\w.~-]+\/)?[\w.~+-]+\.tgz$/;
const GITHUB_FILE = /^download\/@[\w.-]+\/[\w.-]+\/\d[\w.+-]*\/\w+$/;
const reads: RegistryLogin['reads'] = {
  page: /^(?:@[\w~-][\w.~-]*\/)?[\w~][\w.~-]*(?:\/\d[\w.+-]*)?$/,
  isFile: (path, rest) => FILE.test(path) || GITHUB_FILE.test(rest),
};

export async function npmLogins(cwd: string | undefined, env: Env): Promise<RegistryLogin[]> {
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
  return [settings.get('registry') ?? PUBLIC_REGISTRY, ...links].flatMap((link) => {
    const registry = baseUrl(link);
    const credential = registry && (inLink(link) ?? npmPrefixes(registry).map(credentialAt).find(Boolean));
    return registry && credential ? { reads, registry, ...credential } : [];
  });
}

/** npm files a login under `//host/path/`, and takes the longest that leads to the registry. */
function npmPrefixes(registry: string): string[] {
  const { host, pathname } = new URL(registry);
  const parts = `//${host}${pathname}`.split('/').slice(0, -1);
  const paths = parts.map((_, at) => parts.slice(0, at + 1).join('/')).slice(2);
  return paths.toReversed().flatMap((path) => [`${path}/`, path]);
}

function fromBase64(text: string): string {
  return Buffer.from(text, 'base64').toString();
}
