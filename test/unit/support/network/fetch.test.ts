import { createServer as createSecureServer } from 'node:https';
import { connect, createServer as createTcpServer } from 'node:net';
import { gzipSync } from 'node:zlib';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { npmVersions } from '../../../../src/ecosystems/node/registry/download.js';
import { caBundle } from '../../../../src/support/network/ca-bundle.js';
import { fetchFromRegistry, guardedFetch } from '../../../../src/support/network/fetch.js';
import { resolveAllowed } from '../../../../src/support/network/policy.js';
import { loopbackCertificate } from '../../../support/certificate.js';
import { publicRegistries } from '../../../support/registries.js';
import { listen, openPolicy, redirectTo, withoutProxies } from './servers.js';

beforeEach(withoutProxies);

const get = (url, options = {}) =>
  guardedFetch(url, { policy: openPolicy, maxBytes: 1000, timeoutMs: 30_000, ...options });
const textOf = async (fetching) => (await fetching).body.toString();
const allowing = (...allowedHosts) => ({ publicAddresses: false, registries: [], allowedHosts });
const refused = { code: 'address-refused' };

describe('the address rule', () => {
  test.each(['127.0.0.1', 'localhost', '0x7f.1', '2130706433', '[::ffff:127.0.0.1]'])(
    'refuses %s unconnected',
    async (host) => {
      const { port, sockets } = await listen();
      await expect(get(`http://${host}:${port}/`)).rejects.toMatchObject(refused);
      expect(sockets).toEqual([]);
    },
  );

  test('does not tell what a refused name stands for', async () => {
    const { port } = await listen();
    await expect(get(`http://localhost:${port}/`)).rejects.toThrow(
      `localhost:${port}: it is a loopback, private, link-local or reserved address`,
    );
  });

  test("excepts a registry's address on its port only", async () => {
    const [registry, other] = await Promise.all([listen(), listen()]);
    const policy = { ...openPolicy, registries: [`http://localhost:${registry.port}/npm/`] };
    expect(await textOf(get(registry.url, { policy }))).toBe('hello');
    await expect(get(other.url, { policy })).rejects.toMatchObject(refused);
  });

  test("without public addresses, another name for a registry's address is refused", async () => {
    const { port, url } = await listen();
    const policy = { ...allowing(), registries: [url] };
    expect(await resolveAllowed('127.0.0.1', port, policy)).toEqual({
      allowed: true,
      addresses: ['127.0.0.1'],
    });
    expect(await resolveAllowed('localhost', port, policy)).toMatchObject({ allowed: false });
  });

  test('lets a typed link be private, but not its redirect', async () => {
    const inner = await listen();
    expect(await textOf(get(inner.url, { typedByUser: true }))).toBe('hello');
    await expect(get((await redirectTo(inner.url)).url, { typedByUser: true })).rejects.toMatchObject(
      refused,
    );
    expect(inner.requests).toHaveLength(1);
  });
});

describe('redirects', () => {
  const policy = allowing('127.0.0.1');

  test('carry credentials within an origin, and no further', async () => {
    const second = await listen();
    const first = await listen(({ url }, response) =>
      response.writeHead(307, { location: url === '/' ? '/b' : second.url }).end(),
    );
    const headers = { Authorization: 'a', 'X-Key': 'b', Accept: 'text/x' };
    expect((await get(first.url, { policy, headers })).url).toBe(second.url);
    const seen = ({ headers: sent }) => [sent.authorization, sent['x-key'], sent.accept];
    expect(seen(first.requests[1])).toEqual(['a', 'b', 'text/x']);
    expect(seen(second.requests[0])).toEqual([undefined, undefined, 'text/x']);
  });

  test('end at a loop, and at another scheme', async () => {
    await expect(get((await redirectTo('/')).url, { policy })).rejects.toThrow('redirects too many times');
    await expect(get((await redirectTo('data:,x')).url, { policy })).rejects.toMatchObject(refused);
  });
});

describe('limits', () => {
  const typedByUser = true;

  test('size counts after decompression', async () => {
    const { url } = await listen((_request, response) =>
      response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync(Buffer.alloc(100_000))),
    );
    await expect(get(url, { typedByUser })).rejects.toMatchObject({ code: 'too-large' });
  });

  test('a body that never ends meets the size, the time or the signal', async () => {
    const { url } = await listen((_request, response) => response.write('x'.repeat(500)));
    await expect(get(url, { typedByUser, maxBytes: 100 })).rejects.toMatchObject({ code: 'too-large' });
    await expect(get(url, { typedByUser, timeoutMs: 200 })).rejects.toMatchObject({ code: 'timeout' });
    await expect(get(url, { typedByUser, signal: AbortSignal.timeout(100) })).rejects.toMatchObject({
      name: 'TimeoutError',
    });
  });
});

test('a registry is asked again after a server error, but not after a 404', async () => {
  const statuses = [503, 404, 200];
  const { url } = await listen((_request, response) => response.writeHead(statuses.shift()).end());
  const registries = { ...publicRegistries, npm: url };
  expect(await fetchFromRegistry(url, { registries })).toMatchObject({ ok: false, status: 404 });
});

test("a login page in place of a package's versions is named as the cause", async () => {
  const { url } = await listen((_request, response) => response.end('<html>Sign in</html>'));
  await expect(npmVersions('a', { registries: { ...publicRegistries, npm: url } })).rejects.toMatchObject({
    code: 'download',
    message: `${url}a did not answer with JSON`,
  });
});

describe('TLS', () => {
  async function secureServer() {
    const { file, tls } = await loopbackCertificate();
    return { file, ...(await listen(undefined, createSecureServer(tls))) };
  }

  test('trusts the CA variables, checks the name, and shares no key', async () => {
    const { file, port } = await secureServer();
    const policy = allowing('127.0.0.1', 'localhost');
    await expect(get(`https://127.0.0.1:${port}/`, { policy })).rejects.toThrow(/self.signed/);
    vi.stubEnv('SSL_CERT_FILE', file);
    expect(await textOf(get(`https://127.0.0.1:${port}/`, { policy }))).toBe('hello');
    await expect(get(`https://localhost:${port}/`, { policy })).rejects.toThrow('altnames');
    expect(caBundle()).not.toContain('PRIVATE');
  });

  test('goes through HTTPS_PROXY, which is not asked for a refused host', async () => {
    const [{ file, port }, proxy] = await Promise.all([secureServer(), listen()]);
    const asked = [];
    proxy.server.on('connect', (request, client) => {
      asked.push([request.url, request.headers['proxy-authorization']]);
      client.write('HTTP/1.1 200 OK\r\n\r\n');
      const upstream = connect(port, '127.0.0.1');
      for (const socket of [client, upstream]) socket.on('error', () => {});
      client.pipe(upstream).pipe(client);
    });
    vi.stubEnv('SSL_CERT_FILE', file);
    vi.stubEnv('HTTPS_PROXY', `http://ada:p%40@127.0.0.1:${proxy.port}`);
    const policy = allowing('mirror.test');
    expect(await textOf(get('https://mirror.test/', { policy }))).toBe('hello');
    await expect(get('https://other.test/', { policy })).rejects.toMatchObject(refused);
    expect(asked).toEqual([['mirror.test:443', `Basic ${btoa('ada:p@')}`]]);
  });
});

test.each([
  ['before it answers', 'http', () => {}],
  ['half-way', 'http', (socket) => socket.write('HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf')],
  ['before the TLS handshake', 'https', () => {}],
])('a registry that goes silent %s is given up, and not asked again', async (_when, scheme, greet) => {
  vi.stubEnv('TWIN_STALL_SECONDS', '1');
  const silent = createTcpServer((socket) => socket.on('error', () => {}).once('data', () => greet(socket)));
  const { port, sockets } = await listen(undefined, silent);
  await expect(fetchFromRegistry(`${scheme}://127.0.0.1:${port}/a`)).rejects.toThrow(
    '/a sent nothing for 1 s',
  );
  expect(sockets).toHaveLength(1);
});
