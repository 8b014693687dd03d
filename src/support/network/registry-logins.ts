import { unescape as unescapeQuery } from 'node:querystring';

/** It lives in the memory of host processes only: never put one in a policy, a record or a message. */
export interface RegistryLogin extends Credential {
  /** The base URL. */
  registry: string;
  /** All that the login is added to. `rest` is a path after the base URL. */
  reads: {
    /** Matches the `rest` of a package's page. */
    page: RegExp;
    isFile?(path: string, rest: string): boolean;
    /** The links to files in a page, where those can lie anywhere on its origin. */
    filesIn?(page: string): string[];
  };
}

export interface Credential {
  authorization: string;
  /** The texts that would give it away. */
  secrets: string[];
}

/** For what the host downloads for itself. A registry's files can lie anywhere on its origin. */
export async function loginHeader(
  url: string,
  logins: (() => Promise<RegistryLogin[]>) | undefined,
): Promise<Record<string, string>> {
  const nearness = ({ registry }: RegistryLogin): number => (url.startsWith(registry) ? registry.length : 0);
  const [login] = ((await logins?.()) ?? [])
    .filter(({ registry }) => new URL(registry).origin === URL.parse(url)?.origin)
    .sort((a, b) => nearness(b) - nearness(a));
  return login ? { authorization: login.authorization } : {};
}

/** The `default` entry does not count: it was not meant for this registry. */
export function inNetrc(text: string, host: string): Credential | null {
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

export function inLink(link: string): Credential | null {
  const { username, password } = new URL(link);
  return basic(unescapeQuery(username), unescapeQuery(password));
}

export function basic(user: string, password: string): Credential | null {
  if (!user && !password) return null;
  const encoded = Buffer.from(`${user}:${password}`).toString('base64');
  const secret = password || user;
  return { authorization: `Basic ${encoded}`, secrets: [encoded, secret, encodeURIComponent(secret)] };
}
