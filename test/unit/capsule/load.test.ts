import { once } from 'node:events';
import { truncateSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { strToU8, zipSync } from 'fflate';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loadCapsule } from '../../../src/capsule/index.js';
import { sampleCapsule } from '../../support/capsule.js';
import { loopbackCertificate } from '../../support/certificate.js';
import { callToEnd, stdioClient } from '../../support/mcp.js';
import { scratch, twin, writeFiles } from '../../support/twin.js';

const text = JSON.stringify(sampleCapsule());
const cwd = writeFiles(scratch(), { 'a.json': text });
const zip = (files) =>
  Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([name, content]) => [name, strToU8(content)]))),
  );
const artifact = zip({
  'logs/report.json': '{}',
  'out/twin-capsule.json': text,
  '__MACOSX/out/._twin-capsule.json': '\0',
});
const pages = {
  '/artifact': artifact,
  '/a.json': text,
  '/login': '<html>Sign in</html>',
  '/large': ' '.repeat(6_000_000),
};
const server = createServer((request, response) => {
  response.writeHead(request.url in pages ? 200 : 404).end(pages[request.url]);
});
const certificate = await loopbackCertificate();
let base = '';
let requests = 0;

beforeAll(async () => {
  server.setSecureContext(certificate.tls);
  server.on('connection', () => requests++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  base = `https://127.0.0.1:${server.address().port}`;
});
afterAll(() => server.close());

const inspect = (source) =>
  twin(['inspect', source, '--json'], {
    cwd,
    env: { NODE_EXTRA_CA_CERTS: certificate.file, NO_PROXY: '*', no_proxy: '*' },
  });

test('reads a path and inline JSON, but no file without a folder to start from', async () => {
  expect(await loadCapsule('a.json', { cwd })).toEqual(sampleCapsule());
  expect(await loadCapsule(`\n${text}`)).toEqual(sampleCapsule());
  await expect(loadCapsule(join(cwd, 'a.json'))).rejects.toThrow(/reads no files/);
  await expect(loadCapsule('.', { cwd })).rejects.toThrow(/it is a folder/);
});

test('inspect reads a link that the user typed', async () => {
  expect(JSON.parse((await inspect(`${base}/a.json`)).stdout)).toEqual(sampleCapsule());
});

test.each([
  ['/login', /login page/],
  ['/large', /larger than 5 MB/],
  ['/gone?signature=private', /\/gone: HTTP 404/],
])('inspect explains the link %s and exits 1', async (path, message) => {
  expect(await inspect(base + path)).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test("a stranger's link reaches neither a private address nor plain HTTP", async () => {
  const before = requests;
  await expect(loadCapsule(`${base}/a.json`)).rejects.toMatchObject({ code: 'address-refused' });
  await expect(loadCapsule(`${base.replace('https', 'http')}/a.json`)).rejects.toThrow(/https:\/\//);
  expect(requests).toBe(before);
});

const loadZip = (bytes) => loadCapsule('a.zip', { cwd: writeFiles(scratch(), { 'a.zip': bytes }) });

test('reads the capsule in a zip, from a file, a link and a tool call', async () => {
  expect(await loadZip(artifact)).toEqual(sampleCapsule());
  expect(JSON.parse((await inspect(`${base}/artifact`)).stdout)).toEqual(sampleCapsule());
  const capsule = join(writeFiles(scratch(), { 'a.zip': artifact }), 'a.zip');
  const { data } = await callToEnd(await stdioClient(), 'inspect_capsule', { capsule });
  expect(JSON.stringify(data)).toContain(sampleCapsule().repo.commit);
});

test('a zip may be larger than a capsule, up to a limit of its own', async () => {
  const large = zipSync({ 'a.json': strToU8(text), 'trace.bin': new Uint8Array(6_000_000) }, { level: 0 });
  expect(await loadZip(large)).toEqual(sampleCapsule());
  const folder = writeFiles(scratch(), { 'a.zip': artifact });
  truncateSync(join(folder, 'a.zip'), 2 ** 31);
  await expect(loadCapsule('a.zip', { cwd: folder })).rejects.toThrow('a.zip is a zip of over 100 MB');
});

function understated(bytes) {
  bytes.writeUInt32LE(100, bytes.lastIndexOf('PK\x01\x02') + 24);
  return bytes;
}

test.each([
  ['no capsule', () => zip({ 'a.json': '{}', 'b.log': '' }), /no capsule in it/],
  ['two capsules', () => zip({ 'a.json': text, 'b.json': `${text}\n` }), /2 capsules: a\.json, b\.json/],
  ['its end missing', () => artifact.subarray(0, -30), /zip that cannot be read/],
  ['a file over the limit', () => zip({ 'a.json': text + pages['/large'] }), /larger than 5 MB/],
  ['a false size', () => understated(zip({ 'a.json': text + pages['/large'] })), /too many bytes/],
])('refuses a zip with %s', async (_, make, message) => {
  await expect(loadZip(make())).rejects.toThrow(message);
});
