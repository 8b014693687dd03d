import { once } from 'node:events';
import { createServer } from 'node:net';
import { Duplex } from 'node:stream';
import { fetch, ProxyAgent } from 'undici';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { offline } from '../../../src/backends/backend.js';
import { PrivateRegistries } from '../../../src/backends/proxy/private-registries.js';
import { Gateway } from '../../../src/backends/proxy/proxy.js';
import { loopbackCertificate } from '../../support/certificate.js';
import { fakeSecret, listening } from '../../support/private-registries.js';
import { scratch, writeFiles } from '../../support/twin.js';

afterEach(() => vi.unstubAllEnvs());

/** A registry under /npm/ and a file store, as a machine sees them through the proxy. */
async function behindProxy(isSecure, proxyTunnel) {
  const [token, seen] = [fakeSecret(), []];
  const certificate = isSecure ? await loopbackCertificate() : undefined;
  const recording = (answer) => (request, response) => {
    seen.push({ url: request.url, hasToken: JSON.stringify(request.headers).includes(token) });
    answer(request, response);
  };
  const store = await listening(
    recording((_request, response) => response.end('file')),
    certificate,
  );
  const { url } = await listening(
    recording(({ url, headers }, response) => {
      if (url.endsWith('.tgz')) return response.writeHead(302, { location: `${store.url}stored` }).end();
      response.writeHead(200, { 'set-cookie': 'session=1' }).end(`you are ${headers.authorization}`);
    }),
    certificate,
  );
  const registry = `${url}npm/`;
  const npmrc = `@acme:registry=${registry}\n${registry.replace(/^\w+:/, '')}:_authToken=${token}\n`;
  if (certificate) vi.stubEnv('NPM_CONFIG_CAFILE', certificate.file);
  const auth = { registries: [registry], settingsFolder: writeFiles(scratch(), { '.npmrc': npmrc }) };
  const policy = { ...offline, registries: [registry, store.url] };
  const registries = await PrivateRegistries.open(policy, auth);
  const gateway = new Gateway(policy, () => {}, registries);
  const proxy = createServer((socket) => gateway.accept(socket));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  const dispatcher = new ProxyAgent({
    uri: `http://127.0.0.1:${proxy.address().port}`,
    requestTls: { ca: registries.identity?.authority },
    proxyTunnel,
  });
  onTestFinished(() => dispatcher.destroy().then(() => void proxy.close()));
  return { token, seen, gateway, url, send: (method, path) => fetch(url + path, { method, dispatcher }) };
}

describe.each([
  ['https', true, true],
  ['http, tunnelled', false, true],
  ['http, forwarded', false, false],
])('a registry over %s', (_name, isSecure, proxyTunnel) => {
  test('gets the token with reads of packages only', async () => {
    const { send, seen } = await behindProxy(isSecure, proxyTunnel);
    for (const [method, path, hasToken] of [
      ['GET', 'npm/@acme%2fdates', true],
      ['HEAD', 'npm/dates', true],
      ['PUT', 'npm/@acme%2fdates', false],
      ['DELETE', 'npm/dates/-/dates-1.0.0.tgz/-rev/1', false],
      ['GET', 'npm/-/whoami', false],
      ['GET', 'npm/-/npm/v1/tokens', false],
      ['GET', 'npm/auth/acme', false],
      ['GET', 'npm/..%2faccount', false],
      ['GET', 'account', false],
    ]) {
      await (await send(method, path)).text();
      expect(seen.at(-1), `${method} ${path}`).toEqual({ url: `/${path}`, hasToken });
    }
  });

  test('passes the token neither on after a redirect nor back to the machine', async () => {
    const { send, seen, token } = await behindProxy(isSecure, proxyTunnel);
    expect(await (await send('GET', 'npm/dates/-/dates-1.0.0.tgz')).text()).toBe('file');
    expect(seen.map(({ hasToken }) => hasToken)).toEqual([true, false]);
    const echo = await send('GET', 'npm/dates');
    expect(await echo.text()).toBe('you are Bearer redacted');
    expect(JSON.stringify([...echo.headers])).not.toMatch(new RegExp(`${token}|session`));
  });
});

test('answers that a machine does not take hold back its further reads', async () => {
  const { gateway, url, seen } = await behindProxy(false, false);
  let answered = 0;
  const clients = Array.from({ length: 20 }, () => {
    const client = new Duplex({ read() {}, write: () => answered++ });
    client.push(`GET ${url}npm/dates HTTP/1.1\r\nHost: registry\r\n\r\n`);
    gateway.accept(client);
    onTestFinished(() => void client.destroy());
    return client;
  });
  await expect.poll(() => answered, { timeout: 30_000 }).toBe(8);
  clients[0].destroy();
  await expect.poll(() => answered, { timeout: 30_000 }).toBe(9);
  expect(seen).toHaveLength(9);
});
