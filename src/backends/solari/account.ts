import type { Socket } from 'node:net';
import { TwinError, usageError } from '../../support/errors.js';
import { openSocket } from '../../support/network/fetch.js';
import { isLoopback } from '../../support/network/host.js';
import { printable } from '../../support/printable.js';
import { recordOf } from '../../support/shapes.js';

const defaultBaseUrl = 'https://api.getsolari.com';

export interface Account {
  /** With no final slash. */
  baseUrl: string;
  key: string;
}

export function accountFrom(env = process.env): Account {
  const key = env.SOLARI_API_KEY?.trim();
  if (!key) {
    throw new TwinError('no-key', 'the solari backend needs a key', {
      hint: 'Set SOLARI_API_KEY, or choose another --backend.',
    });
  }
  if (!/^[!-~]+$/.test(key))
    throw usageError('SOLARI_API_KEY holds a character that no key has', 'Copy the key again.');
  const url = URL.parse(env.SOLARI_BASE_URL?.trim() || defaultBaseUrl);
  if (url?.protocol !== 'https:' && !(url?.protocol === 'http:' && isLoopback(url.hostname))) {
    throw usageError(
      'SOLARI_BASE_URL is not an https:// address, so the key cannot be sent to it',
      'Correct it or unset it.',
    );
  }
  return { baseUrl: url.origin + url.pathname.replace(/\/$/, ''), key };
}

/** A connection to the gateway, under the user's proxy and CA settings. */
export function dial({ baseUrl }: Account): Promise<Socket> {
  const policy = { publicAddresses: false, registries: [baseUrl], allowedHosts: [] };
  return openSocket(new URL(baseUrl), policy, AbortSignal.timeout(15_000));
}

/** The service's words, fit to show. It may repeat the key or a signed id, and both are credentials. */
export function quoted(text: unknown, { key }: Account, sandboxId?: string): string {
  const secrets = sandboxId ? [key, sandboxId, encodeURIComponent(sandboxId)] : [key];
  const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, '…'), String(text));
  return printable(hidden.replace(/\S{100,}/g, '…'))
    .replace(/\s+/g, ' ')
    .trim()
    .slice(0, 300);
}

/** The fields of a JSON object. Any other text has none. */
export function fieldsIn(text: string): Record<string, unknown> {
  try {
    return recordOf(JSON.parse(text));
  } catch {
    return {};
  }
}
