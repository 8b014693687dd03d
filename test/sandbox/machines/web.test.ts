import { readdirSync, readFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import which from 'which';
import { WebSocket } from 'ws';
import { captureIn, makeBugRepo, reportOf } from '../../support/bug.js';
import { loopbackCertificate } from '../../support/certificate.js';
import { scratch, twin } from '../../support/twin.js';

// A home of its own, since `twin stop` stops every machine in it.
const env = { TWIN_HOME: scratch() };
const patience = { timeout: 120_000 };
let id: string;
let browser: Browser;

beforeAll(async () => {
  const cwd = await makeBugRepo();
  const args = ['replay', await captureIn(cwd), '--keep', '--attempts', '1'];
  const quiet = ['--disable-gpu', '--disable-quic', '--no-proxy-server'];
  [{ machineId: id }, browser] = await Promise.all([
    reportOf(args, { cwd, env }),
    chromium.launch({ executablePath: await which('chromium'), args: quiet, ...patience }),
  ]);
});
afterAll(() => Promise.all([browser?.close(), twin(['stop'], { env })]));

async function share(...options) {
  const { stdout: url, stderr, exitCode } = await twin(['shell', '--web', ...options], { env });
  expect(exitCode, stderr).toBe(0);
  return { url, stderr, password: /^password {2}(\S+)$/m.exec(stderr)[1] };
}

const basic = (password) => ({ Authorization: `Basic ${btoa(`twin:${password}`)}` });

async function visit({ url, password }) {
  const httpCredentials = { username: 'twin', password };
  const page = await (
    await browser.newContext({ httpCredentials, viewport: { width: 1000, height: 300 } })
  ).newPage();
  const [requests, complaints] = [[], []];
  page.on('request', (request) => requests.push(request.url()));
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  page.setDefaultTimeout(patience.timeout);
  await page.goto(url);
  const textOf = async (selector) => (await page.locator(selector).innerText()).replaceAll('\u00a0', ' ');
  const see = (text, selector = '.xterm-rows') => expect.poll(() => textOf(selector), patience).toMatch(text);
  await see('Connected', '[role=status]');
  const enter = async (line) => {
    await page.keyboard.insertText(line);
    await page.keyboard.press('Enter');
  };
  return { page, requests, complaints, see, enter };
}

function upgradeStatus(url, headers) {
  const socket = new WebSocket(url, { headers });
  return new Promise((resolve) => {
    socket
      .on('upgrade', () => resolve(101))
      .on('unexpected-response', (_, { statusCode }) => resolve(statusCode));
    socket.on('error', resolve);
  }).finally(() => socket.terminate());
}

test('two people share one terminal in Chromium, until a new password ends their connections', async () => {
  const invitation = await share();
  expect(invitation.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=\w{32,}$/);
  expect(invitation.stderr).toMatch(
    new RegExp(
      `^Browser terminal on ${id}\nuser      twin\npassword  \\w+\n\n.*root shell.*public issue.*billed`,
    ),
  );
  const first = await visit(invitation);
  await first.see("twin: you are in the reporter's environment");
  await first.enter('echo "$TZ"; cat day.js');
  await first.see(/getDate\(\);\s+twin:/);
  await first.enter(`node -p 'require("./day").dayOf("2024-05-10T00:00:00Z")'`);
  await first.see(/\n9\s+twin:/);
  if (process.env.TWIN_TEST_SCREENSHOT)
    await first.page.screenshot({ path: process.env.TWIN_TEST_SCREENSHOT });

  const second = await visit(invitation);
  await second.see('America/New_York');
  await second.enter("sh -c 'echo é-$((6 * 7)); exec sleep 600'");
  await first.see('é-42');
  await first.page.keyboard.press('Control+c');
  await first.see(/\^C\s+twin:/);
  // More than the server sends before it waits for the page.
  await first.enter('head -c 900000 /dev/zero; echo; echo flood-$?');
  await Promise.all([first.see('flood-0'), second.see('flood-0')]);
  await first.enter('until [ $(stty size | cut -d" " -f2) -lt 60 ]; do sleep 0.2; done; echo narrow-$?');
  await second.page.setViewportSize({ width: 450, height: 300 });
  await first.see('narrow-0');
  expect([...new Set(first.requests)]).toEqual([invitation.url]);
  expect([...first.complaints, ...second.complaints]).toEqual([]);

  const renewed = await share();
  await Promise.all([first, second].map(({ see }) => see('Disconnected', '[role=status]')));
  expect(renewed.url).toBe(invitation.url);
  expect((await fetch(renewed.url, { headers: basic(invitation.password) })).status).toBe(401);
  const third = await visit(renewed);
  await third.see('narrow-0');
  await third.enter('exit');
  await third.see('The session has ended', '[role=status]');
});

test('the token, the password and the Origin guard both the page and the socket', async () => {
  const { url: link, password, stderr } = await share('--public-url', 'https://tunnel.example/twin/');
  expect(link).toMatch(/^https:\/\/tunnel\.example\/twin\/\?token=/);
  const bare = /^tunnel to (\S+)$/m.exec(stderr)[1];
  const url = bare + new URL(link).search;
  const signedIn = basic(password);
  const cases = [
    [url, signedIn, 200, 101],
    [url, { ...signedIn, Origin: 'https://tunnel.example' }, 200, 101],
    [url, { ...signedIn, Origin: 'https://elsewhere.example' }, 403, 403],
    [url, { ...signedIn, Origin: 'null' }, 403, 403],
    [url, {}, 401, 401],
    [url, basic('wrong'), 401, 401],
    [bare, signedIn, 403, 403],
    [`${url}0`, signedIn, 403, 403],
  ];
  for (const [address, headers, ...expected] of cases) {
    const statuses = [(await fetch(address, { headers })).status, await upgradeStatus(address, headers)];
    expect(statuses, JSON.stringify(Object.keys(headers))).toEqual(expected);
  }

  const { headers } = await fetch(url, { headers: signedIn });
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'sha256-[^ ]+';/);
  expect(headers.get('referrer-policy')).toBe('no-referrer');
  const files = ['machines', 'runs']
    .flatMap((name) => readdirSync(join(env.TWIN_HOME, name), { recursive: true, withFileTypes: true }))
    .filter((entry) => entry.isFile() && !entry.name.endsWith('.draft'));
  expect(files.length).toBeGreaterThan(0);
  for (const { parentPath, name } of files)
    expect(readFileSync(join(parentPath, name), 'utf8')).not.toContain(password);
});

test('it serves HTTPS with a certificate, and stops with the machine', async () => {
  const { file, tls } = await loopbackCertificate();
  const { url, password } = await share('--tls-cert', file, '--tls-key', file);
  const status = () =>
    new Promise((resolve) => {
      const options = { ca: tls.cert, headers: basic(password), agent: false };
      get(url, options, (response) => resolve(response.resume().statusCode)).on('error', ({ code }) =>
        resolve(code),
      );
    });
  expect(await status()).toBe(200);
  expect((await twin(['stop', id], { env })).exitCode).toBe(0);
  expect(await status()).toBe('ECONNREFUSED');
});
