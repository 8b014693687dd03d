import type { Socket } from 'node:net';
import { unescape as unescapeQuery } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Response } from 'undici';
import { hasErrorCode, messageOf, TwinError } from '../errors.js';
import { stallSeconds } from '../setting.js';
import { portOf } from './address.js';
import { connectAllowed, securedFor } from './connect.js';
import type { AccessPolicy } from './policy.js';
import { type Registries, registryUrls } from './registries.js';
import { loginHeader } from './registry-logins.js';

const MAX_REDIRECTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];
// Any header may be a credential, so only these follow a redirect to another origin.
const HARMLESS_HEADERS = /^(?:accept|accept-language|range|user-agent)$/i;
const RETRY_DELAYS_MS = [250, 1500];

interface FetchOptions {
  policy: AccessPolicy;
  /** Counted after decompression. */
  maxBytes: number;
  /** For the whole download, redirects included. */
  timeoutMs: number;
  signal?: AbortSignal;
  headers?: Record<string, string>;
  /** Sends this instead of a GET. No redirect is then followed. */
  send?: { method: string; body: string };
  /** The link is the user's own and may be private. Its redirects are still guarded. */
  typedByUser?: boolean;
}

export interface Fetched {
  ok: boolean;
  status: number;
  headers: Response['headers'];
  body: Buffer;
  /** After redirects. */
  url: string;
}

interface RegistryFetchOptions extends Partial<Omit<FetchOptions, 'policy' | 'typedByUser'>> {
  registries?: Registries;
}

/** Gets a URL that twin made from the user's settings, never a stranger's. Retries what may pass. */
export async function fetchFromRegistry(
  url: string | URL,
  options: RegistryFetchOptions = {},
): Promise<Fetched> {
  const registries = [...(options.registries ? registryUrls(options.registries) : []), String(url)];
  const headers = { ...options.headers, ...(await loginHeader(String(url), options.registries?.logins)) };
  const attempt = (): Promise<Fetched> =>
    guardedFetch(url, {
      ...options,
      headers,
      maxBytes: options.maxBytes ?? 512 * 2 ** 20,
      timeoutMs: options.timeoutMs ?? 600_000,
      policy: { publicAddresses: true, registries, allowedHosts: [] },
    });
  for (const delay of RETRY_DELAYS_MS) {
    try {
      const fetched = await attempt();
      if (fetched.status < 500 && fetched.status !== 429) return fetched;
    } catch (error) {
      if (!hasErrorCode(error, 'network')) throw error;
    }
    await sleep(delay, undefined, { signal: options.signal });
  }
  return attempt();
}

/** A request under a policy. Any status is a result; it throws `address-refused`, `network`, `too-large` or `timeout`. */
export async function guardedFetch(link: string | URL, options: FetchOptions): Promise<Fetched> {
  const url = webUrl(String(link));
  const deadline = AbortSignal.timeout(options.timeoutMs);
  const signal = options.signal ? AbortSignal.any([deadline, options.signal]) : deadline;
  try {
    return await follow(url, { ...options, signal, headers: { ...takeLogin(url), ...options.headers } }, 0);
  } catch (error) {
    options.signal?.throwIfAborted();
    if (deadline.aborted) {
      throw new TwinError('timeout', `${shownUrl(url)} did not arrive within ${options.timeoutMs / 1000} s`, {
        hint: 'Check your connection and try again.',
      });
    }
    const cause = error instanceof TypeError && error.cause ? error.cause : error;
    if (cause instanceof TwinError) throw cause;
    throw new TwinError('network', `could not download ${shownUrl(url)}: ${messageOf(cause)}`, {
      hint: 'Check your connection. For a private certificate authority, set NODE_EXTRA_CA_CERTS.',
      cause,
    });
  }
}

async function follow(url: URL, options: FetchOptions, redirects: number): Promise<Fetched> {
  const { Agent, fetch } = await import('undici');
  const { signal, headers = {}, maxBytes } = options;
  const policy = options.typedByUser ? { ...options.policy, registries: [url.href] } : options.policy;
  const dispatcher = new Agent({
    // The socket times silence itself, from before the TLS handshake on.
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: (_target, done) => {
      openSocket(url, policy, signal).then(
        (socket) => done(null, socket),
        (error) => done(error, null),
      );
    },
  });
  let location: string | null;
  try {
    const response = await fetch(url, { ...options.send, dispatcher, signal, headers, redirect: 'manual' });
    const { ok, status } = response;
    location = REDIRECTS.includes(status) && !options.send ? response.headers.get('location') : null;
    if (location === null) {
      return {
        ok,
        status,
        headers: response.headers,
        url: url.href,
        body: await readBody(response, url, maxBytes),
      };
    }
  } finally {
    await dispatcher.destroy();
  }
  const next = webUrl(location, url);
  if (redirects === MAX_REDIRECTS)
    throw new TwinError('network', `${shownUrl(url)} redirects too many times`);
  if (url.protocol === 'https:' && next.protocol !== 'https:') {
    throw new TwinError('address-refused', `twin refused a redirect from HTTPS to ${shownUrl(next)}`);
  }
  const kept = Object.entries(headers).filter(
    ([name]) => next.origin === url.origin || HARMLESS_HEADERS.test(name),
  );
  const nextHeaders = { ...Object.fromEntries(kept), ...takeLogin(next) };
  return follow(next, { ...options, typedByUser: false, headers: nextHeaders }, redirects + 1);
}

/** A connection to a URL's host under a policy, with TLS where the URL asks for it. */
export async function openSocket(url: URL, policy: AccessPolicy, signal?: AbortSignal): Promise<Socket> {
  const socket = await connectAllowed(url.hostname, portOf(url), policy, { signal, protocol: url.protocol });
  const seconds = stallSeconds();
  const silence = new TwinError('timeout', `${shownUrl(url)} sent nothing for ${seconds} s`, {
    hint: 'Check the server and your connection, or raise TWIN_STALL_SECONDS.',
  });
  const greeting = setTimeout(() => socket.destroy(silence), seconds * 1000);
  const ready = await securedFor(url, socket, signal).finally(() => clearTimeout(greeting));
  return ready.setTimeout(seconds * 1000, () => ready.destroy(silence));
}

async function readBody(response: Response, url: URL, maxBytes: number): Promise<Buffer> {
  const tooLarge = (): TwinError =>
    new TwinError('too-large', `${shownUrl(url)} is larger than ${maxBytes.toLocaleString('en-US')} bytes`);
  if (Number(response.headers.get('content-length')) > maxBytes) throw tooLarge();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function webUrl(text: string, base?: URL): URL {
  const url = URL.parse(text, base?.href);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new TwinError('address-refused', 'twin downloads only from valid http:// and https:// links');
}

/** Moves a URL's `user:password@` into a header, since fetch refuses it in place. */
function takeLogin(url: URL): Record<string, string> {
  if (!url.username && !url.password) return {};
  const login = unescapeQuery(`${url.username}:${url.password}`);
  url.username = '';
  url.password = '';
  return { authorization: `Basic ${Buffer.from(login).toString('base64')}` };
}

/** For messages: without a login, and without the query, which may be a signature. */
export function shownUrl(url: URL): string {
  return url.origin + url.pathname;
}
