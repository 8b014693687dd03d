import type { IncomingMessage, ServerResponse } from 'node:http';
import { unescape as unescapeQuery } from 'node:querystring';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import pLimit from 'p-limit';
import { loginsOf } from '../../ecosystems/registries.js';
import { canonicalHost, portOf } from '../../support/network/address.js';
import { type Fetched, guardedFetch } from '../../support/network/fetch.js';
import type { RegistryAuth } from '../../support/network/registries.js';
import type { RegistryLogin } from '../../support/network/registry-logins.js';
import type { NetworkPolicy } from '../backend.js';
import type { Identity } from './certificates.js';

const LIMITS = { maxBytes: 1024 ** 3, timeoutMs: 10 * 60_000 };
const READS_AT_ONCE = 8;
/** A shorter one would be found in innocent text. */
const MIN_SECRET_CHARACTERS = 8;

interface PrivateRead {
  login: RegistryLogin;
  isPage: boolean;
}

/** Reads packages for one machine with the user's logins, which stay in this process. */
export class PrivateRegistries {
  private readonly limit = pLimit(READS_AT_ONCE);
  /** The files that a registry has linked to on its own origin. They can lie anywhere there. */
  private readonly linkedFiles = new Map<string, RegistryLogin>();

  private constructor(
    private readonly policy: NetworkPolicy,
    private readonly logins: RegistryLogin[],
    readonly identity: Identity | null,
  ) {}

  static async open(policy: NetworkPolicy, auth: RegistryAuth): Promise<PrivateRegistries> {
    const logins = await loginsOf(auth);
    const secure = logins.map(({ registry }) => new URL(registry)).filter((url) => url.protocol === 'https:');
    const hosts = [...new Set(secure.flatMap(({ hostname }) => canonicalHost(hostname) ?? []))];
    const identity = hosts.length > 0 ? await (await import('./certificates.js')).identityFor(hosts) : null;
    return new PrivateRegistries(policy, logins, identity);
  }

  /** The origin of the registry at this address, if there is a login for one. */
  originAt(host: string, port: number): string | undefined {
    return this.logins
      .map(({ registry }) => new URL(registry))
      .find((url) => canonicalHost(url.hostname) === canonicalHost(host) && portOf(url) === port)?.origin;
  }

  /** The plain HTTP within a client's connection to that origin. */
  unwrap(origin: string, client: Duplex): Duplex {
    if (!origin.startsWith('https:')) return client;
    return new TLSSocket(client, { isServer: true, secureContext: this.identity?.context });
  }

  /** Null for a request that gets no login. */
  readOf(method: string | undefined, url: URL): PrivateRead | null {
    if (method !== 'GET' && method !== 'HEAD') return null;
    const linker = this.linkedFiles.get(url.href.replace(/\.metadata$/, ''));
    if (linker) return { login: linker, isPage: false };
    const path = unescapeQuery(url.pathname);
    if (url.search || /(?:^|\/)\.\.(?:\/|$)|[\\;%]/.test(path)) return null;
    const rest = ({ registry }: RegistryLogin): string =>
      url.href.startsWith(registry) ? unescapeQuery(url.href.slice(registry.length)) : '';
    const near = this.logins
      .filter(({ registry }) => new URL(registry).origin === url.origin)
      .sort(
        (a, b) => Number(rest(b) !== '') - Number(rest(a) !== '') || b.registry.length - a.registry.length,
      );
    const owner = near.find((login) => login.reads.page.test(rest(login)));
    if (owner) return { login: owner, isPage: true };
    const login = near.find((one) => one.reads.isFile?.(path, rest(one)));
    return login ? { login, isPage: false } : null;
  }

  /** An answer is held in memory until the machine has taken it, and counts towards the limit for so long. */
  answer(url: URL, read: PrivateRead, incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const gone = new AbortController();
    const closed = new Promise((resolve) => response.once('close', resolve)).then(() => gone.abort());
    const request = { accept: incoming.headers.accept ?? '*/*', signal: gone.signal };
    return this.limit(async () => {
      await this.relay(url, read, request, response);
      await closed;
    });
  }

  /** The host follows redirects itself, since files often lie in a store that the machine may not reach. */
  private async relay(
    url: URL,
    { login, isPage }: PrivateRead,
    { accept, signal }: { accept: string; signal: AbortSignal },
    response: ServerResponse,
  ): Promise<void> {
    const headers = { accept, authorization: login.authorization };
    const policy = { ...this.policy, publicAddresses: true };
    const fetched = await guardedFetch(url, { ...LIMITS, policy, headers, signal });
    if (!fetched.ok) return void response.writeHead(fetched.status).end();
    if (isPage && login.reads.filesIn) {
      // The page's links are relative to where it was found.
      if (fetched.url !== url.href)
        return void response.writeHead(302, { location: withoutSecrets(fetched.url, login) }).end();
      this.noteLinks(fetched, login);
    }
    const body = isPage ? Buffer.from(withoutSecrets(fetched.body.toString(), login)) : fetched.body;
    const type = withoutSecrets(fetched.headers.get('content-type') ?? 'application/octet-stream', login);
    response.writeHead(200, { 'content-type': type, 'content-length': body.length }).end(body);
  }

  private noteLinks({ body, url }: Fetched, login: RegistryLogin): void {
    for (const link of login.reads.filesIn?.(body.toString()) ?? []) {
      const file = URL.parse(link, url);
      if (file?.origin !== new URL(url).origin) continue;
      this.linkedFiles.set(file.origin + file.pathname + file.search, login);
    }
  }
}

/** Some indexes repeat the login in their links. */
function withoutSecrets(text: string, { secrets }: RegistryLogin): string {
  return secrets
    .filter((secret) => secret.length >= MIN_SECRET_CHARACTERS)
    .reduce((clean, secret) => clean.replaceAll(secret, 'redacted'), text);
}
