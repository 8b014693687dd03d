import { request as httpRequest } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { isIP, type Socket } from 'node:net';
import { urlToHttpOptions } from 'node:url';
import ipaddr from 'ipaddr.js';
import { TwinError } from '../errors.js';
import { parseEndpoint } from './address.js';
import { caBundle } from './ca-bundle.js';
import { isLoopback } from './host.js';

/** The user's proxy for a host, from `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` in either case. */
export function proxyFor(host: string, port: number, protocol: string, env = process.env): URL | null {
  const name = protocol === 'http:' ? 'HTTP_PROXY' : 'HTTPS_PROXY';
  const value = env[name.toLowerCase()] || env[name];
  const exceptions = (env.no_proxy || env.NO_PROXY || '').split(/[\s,]+/);
  // A proxy's loopback is not the user's.
  if (!value || isLoopback(host) || exceptions.some((entry) => covers(entry, host, port))) return null;
  const proxy = URL.parse(value.includes('://') ? value : `http://${value}`);
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy;
  throw new TwinError('network', `${name} is not an http:// or https:// URL`, {
    hint: 'Point it at an HTTP proxy, or unset it.',
  });
}

/** Asks a proxy for a connection to `host:port`. */
export function tunnel(proxy: URL, authority: string, signal: AbortSignal): Promise<Socket> {
  const { hostname, port, auth } = urlToHttpOptions(proxy);
  const login = auth ? { 'proxy-authorization': `Basic ${Buffer.from(auth).toString('base64')}` } : {};
  const headers = { host: authority, ...login };
  const options = { hostname, port, method: 'CONNECT', path: authority, headers, agent: false, signal };
  const servername = hostname && !isIP(hostname) ? hostname : '';
  const request =
    proxy.protocol === 'https:'
      ? httpsRequest({ ...options, servername, ca: caBundle() })
      : httpRequest(options);
  return new Promise((resolve, reject) => {
    request.on('error', reject).end();
    request.once('connect', (response, socket, head) => {
      if (response.statusCode === 200) {
        socket.unshift(head);
        resolve(socket);
      } else {
        socket.destroy();
        reject(new Error(`the proxy ${proxy.host} answered ${response.statusCode}`));
      }
    });
  });
}

function covers(entry: string, host: string, port: number): boolean {
  if (entry === '*') return true;
  if (isIP(host) && ipaddr.isValidCIDR(entry)) {
    return ipaddr.subnetMatch(ipaddr.parse(host), { inside: [ipaddr.parseCIDR(entry)] }) === 'inside';
  }
  const endpoint = parseEndpoint(entry.replace(/^\*?\./, ''));
  if (!endpoint || (endpoint.port ?? port) !== port) return false;
  return host === endpoint.host || host.endsWith(`.${endpoint.host}`);
}
