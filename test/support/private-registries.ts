import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer as createPlainServer } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { execa } from 'execa';
import { strToU8, zipSync } from 'fflate';
import { Agent, fetch } from 'undici';
import { expect, onTestFinished } from 'vitest';
import { cachedFolder } from '../../src/support/cached-folder.js';
import { loopbackCertificate } from './certificate.js';
import { tarballOf } from './npm-registry.js';
import { scratch, twinEnv, writeFiles } from './twin.js';

const VERDACCIO = 'verdaccio@6.1.6';

export const fakeSecret = () => randomBytes(12).toString('hex');

/** Serves on loopback until the test ends, over HTTPS if given a certificate. */
export async function listening(handler, certificate) {
  const server = certificate ? createServer(certificate.tls, handler) : createPlainServer(handler);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, url: `${certificate ? 'https' : 'http'}://127.0.0.1:${server.address().port}/` };
}

/** A real Verdaccio over HTTPS, with no uplink, that lets only its one user read and publish. */
export async function verdaccio() {
  Object.assign(process.env, twinEnv);
  const [{ path }, certificate, { server, url }] = await Promise.all([
    cachedFolder(VERDACCIO.replace('@', '-'), async (cwd) => {
      await execa('npm', ['install', '--prefix=.', '--ignore-scripts', '--no-audit', VERDACCIO], { cwd });
    }),
    loopbackCertificate(),
    listening(() => {}),
  ]);
  const { port } = new URL(url);
  const origin = `https://127.0.0.1:${port}/`;
  const settings = {
    storage: './storage',
    auth: { htpasswd: { file: './htpasswd' } },
    packages: { '**': { access: '$authenticated', publish: '$authenticated' } },
    https: { key: certificate.file, cert: certificate.file },
    web: { enable: false },
    log: { type: 'stdout', level: 'error' },
  };
  const cwd = writeFiles(scratch(), { 'config.yaml': JSON.stringify(settings) });
  await once(server.close(), 'close');
  const program = join(path, 'node_modules/verdaccio/bin/verdaccio');
  const child = execa(process.execPath, [program, '-c', 'config.yaml', '-l', origin], { cwd, reject: false });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  const dispatcher = new Agent({ connect: { ca: certificate.tls.cert } });
  const send = (method, to, body, token) =>
    fetch(origin + to, {
      ...{ method, dispatcher, body: body && JSON.stringify(body) },
      headers: { 'content-type': 'application/json', ...(token && { authorization: `Bearer ${token}` }) },
    });
  await expect
    .poll(() => send('GET', '-/ping').then(({ ok }) => ok), { timeout: 120_000, interval: 200 })
    .toBe(true);
  const user = await send('PUT', '-/user/org.couchdb.user:tester', {
    name: 'tester',
    password: fakeSecret(),
  });
  const { token } = await user.json();
  const publish = async (name, version, files) => {
    const tarball = tarballOf({ 'package.json': JSON.stringify({ name, version }), ...files });
    const file = `${name.split('/').at(-1)}-${version}.tgz`;
    const dist = {
      tarball: `${origin}${name}/-/${file}`,
      shasum: createHash('sha1').update(tarball).digest('hex'),
    };
    const body = {
      name,
      'dist-tags': { latest: version },
      versions: { [version]: { name, version, dist } },
      _attachments: { [file]: { data: tarball.toString('base64'), length: tarball.length } },
    };
    expect((await send('PUT', name.replace('/', '%2f'), body, token)).status).toBe(201);
  };
  return {
    url: origin,
    token,
    certificate,
    publish,
    has: async (name) => (await send('GET', name, undefined, token)).ok,
  };
}

/** The files of a wheel with one module, which a build backend of a few lines can also write. */
export function wheelOf(name, version, source) {
  const info = `${name}-${version}.dist-info`;
  const files = {
    [`${name}.py`]: source,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: '',
  };
  const content = zipSync(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)])),
  );
  return { name, fileName: `${name}-${version}-py3-none-any.whl`, content: Buffer.from(content) };
}

/** A simple index of these wheels. It answers 401 to anybody but `login`, a `user:password`. */
export async function pythonIndex(wheels, login) {
  const { url } = await listening((request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(login)}`) return response.writeHead(401).end();
    const file = wheels.find(({ fileName }) => request.url === `/files/${fileName}`);
    const listed = wheels.filter(({ name }) => request.url === `/simple/${name.replaceAll('_', '-')}/`);
    if (file) return response.end(file.content);
    const links = listed.map(({ fileName }) => `<a href="../../files/${fileName}">${fileName}</a>`);
    response.writeHead(links.length > 0 ? 200 : 404, { 'content-type': 'text/html' }).end(links.join('\n'));
  });
  return `${url}simple/`;
}
