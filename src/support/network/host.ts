import { isIP } from 'node:net';

/** Takes a host as a user or a URL spells it. */
export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host) || (isIP(host) === 4 && host.startsWith('127.'));
}

/** A host as it stands in a URL. */
export function urlHost(host: string): string {
  return isIP(host) === 6 ? `[${host}]` : host;
}

export function authorityOf(host: string, port: number): string {
  return `${urlHost(host)}:${port}`;
}
