import { readFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { createSecureContext } from 'node:tls';
import { messageOf, usageError } from '../support/errors.js';
import { isLoopback, urlHost } from '../support/network/host.js';
import type { TerminalSettings } from '../web-terminal/server.js';

const defaultHost = '127.0.0.1';

export interface WebOptions {
  host?: string | undefined;
  port?: number | undefined;
  publicUrl?: string | undefined;
  /** Paths of PEM files. */
  tlsCert?: string | undefined;
  tlsKey?: string | undefined;
}

export type WebAddress = Pick<TerminalSettings, 'host' | 'publicUrl' | 'tls'> & Pick<WebOptions, 'port'>;

/** Where a browser terminal is to listen. Refuses whatever would send its password over a network in the clear. */
export async function webAddressOf(options: WebOptions): Promise<WebAddress> {
  const { port, publicUrl, tlsCert, tlsKey } = options;
  const host = (options.host ?? defaultHost).replace(/^\[(.*)\]$/, '$1');
  if (!/^[\w.:-]+$/.test(host) || !URL.canParse(`http://${urlHost(host)}:1`))
    throw usageError('--host is not an address or a name', 'Give one such as 127.0.0.1, with no port.');
  if (publicUrl !== undefined) checkPublicUrl(publicUrl);
  const tls = tlsCert === undefined && tlsKey === undefined ? undefined : await readTls(tlsCert, tlsKey);
  if (!isLoopback(host) && !tls && publicUrl === undefined) {
    throw usageError(
      `off loopback (${host}), the browser terminal needs TLS or a tunnel`,
      "Give --tls-cert and --tls-key, or the tunnel's https:// address as --public-url.",
    );
  }
  return { host, port, publicUrl, tls };
}

/** Whether the user asked for anything but the default address. */
export function isChosen({ host, port, publicUrl, tls }: WebAddress): boolean {
  return host !== defaultHost || Boolean(port || publicUrl || tls);
}

export function urlOf({ host, publicUrl, tls }: WebAddress, port: number): string {
  const name = host === '0.0.0.0' || host === '::' ? hostname() : urlHost(host);
  return publicUrl ?? `${tls ? 'https' : 'http'}://${name}:${port}/`;
}

function checkPublicUrl(text: string): void {
  const url = URL.parse(text);
  const isPrivate = url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname));
  if (isPrivate && !url.username && !url.password) return;
  throw usageError(
    '--public-url is not an https:// address without credentials',
    "Give the tunnel's address, such as https://demo.example.com.",
  );
}

async function readTls(
  certPath: string | undefined,
  keyPath: string | undefined,
): Promise<WebAddress['tls']> {
  if (certPath === undefined || keyPath === undefined)
    throw usageError('--tls-cert and --tls-key go together', 'Give both, as PEM files.');
  try {
    const [cert, key] = await Promise.all([readFile(certPath, 'utf8'), readFile(keyPath, 'utf8')]);
    if (!cert || !key) throw new Error('a file is empty');
    createSecureContext({ cert, key });
    return { cert, key };
  } catch (error) {
    throw usageError(
      `the TLS certificate and key cannot be used (${messageOf(error)})`,
      'Give a matching pair of PEM files, the key without a passphrase.',
    );
  }
}
