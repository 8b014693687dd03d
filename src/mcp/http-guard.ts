import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { isSameSecret } from '../support/hash.js';
import type { Refusal } from '../support/listen.js';
import { urlHost } from '../support/network/host.js';

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

export interface GuardSettings {
  token: string;
  /** The address or name that the server listens on. */
  host: string;
  /** Further names that clients reach it by, such as a reverse proxy's. */
  serverNames: string[];
}

/** Why a request may not reach the server, if it may not. */
export function refusalOf(headers: IncomingHttpHeaders, settings: GuardSettings): Refusal | undefined {
  const { host: bound, serverNames, token } = settings;
  const names = [...LOOPBACK_NAMES, ...[bound, ...serverNames].map(hostnameOf)];
  const host = /^[\w.:[\]-]+$/.test(headers.host ?? '') ? URL.parse(`http://${headers.host}`) : null;
  // DNS rebinding needs a name, so a server on every interface may be called by any of its addresses.
  const onEveryInterface = bound === '0.0.0.0' || bound === '::';
  if (
    !host ||
    !(names.includes(host.hostname) || (onEveryInterface && isIP(host.hostname.replace(/[[\]]/g, ''))))
  )
    return {
      status: 403,
      message: 'This Host is not allowed. Start twin with --server-name <name> to add one.',
    };

  if (headers.origin !== undefined) {
    const origin = URL.parse(headers.origin);
    if (!origin || !(origin.host === host.host || names.includes(origin.hostname)))
      return { status: 403, message: 'This Origin is not allowed.' };
  }

  const given = /^Bearer +(\S.*)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
  if (isSameSecret(given, token)) return undefined;
  return {
    status: 401,
    message: "Send the server's token as `Authorization: Bearer <token>`.",
    headers: { 'WWW-Authenticate': 'Bearer realm="twin"' },
  };
}

function hostnameOf(host: string): string | undefined {
  return URL.parse(`http://${urlHost(host)}`)?.hostname;
}
