import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { get } from 'node:https';
import { createServer } from 'node:net';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { faintText, launchChromium, openWindow, screenshot, share, visit } from '../../support/browser.js';
import { captureIn, makeBugRepo, reportOf } from '../../support/bug.js';
import { loopbackCertificate } from '../../support/certificate.js';
import { eventually, listen } from '../../support/machines.js';
import { twinOnTerminal } from '../../support/terminal.js';
import { scratch, twin } from '../../support/twin.js';

// A home of its own, since `twin stop` stops every machine in it.
const env = { TWIN_HOME: scratch() };
let id: string;
let browser: Browser;

beforeAll(async () => {
  const cwd = await makeBugRepo();
  const args = ['replay', await captureIn(cwd), '--keep', '--attempts', '1'];
  [{ machineId: id }, browser] = await Promise.all([
    reportOf(args, { cwd, env: { ...env, TWIN_IDLE_SECONDS: '2400' } }),
    launchChromium(),
  ]);
});
afterAll(() => Promise.all([browser?.close(), twin(['stop'], { env })]));

const basic = (password) => ({ Authorization: `Basic ${btoa(`twin:${password}`)}` });

function upgradeStatus(url, headers) {
  const socket = new WebSocket(url, { headers });
  return new Promise((resolve) => {
    socket
      .on('upgrade', () => resolve(101))
      .on('unexpected-response', (_, { statusCode }) => resolve(statusCode));
    socket.on('error', resolve);
  }).finally(() => socket.terminate());
}

test('a flood reaches two viewers, until a new password ends their connections', async () => {
  const invitation = await share(env);
  expect(invitation.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=\w{32,}$/);
  expect(invitation.stderr).toMatch(
    new RegExp(
      `^Browser terminal on ${id}\nuser      twin\npassword  \\w+\n\n.*root shell.*public issue.*after 40 idle minutes.*billed`,
    ),
  );
  const [first, second] = [await visit(browser, invitation), await visit(browser, invitation)];
  // More than the server sends before it waits for the page.
  await first.enter("seq -f '%0100g' 20000; echo flood-$?");
  await Promise.all([first.see('flood-0'), second.see('flood-0')]);
  expect([...new Set(first.requests)]).toEqual([invitation.url]);
  expect([...first.complaints, ...second.complaints]).toEqual([]);

  const renewed = await share(env);
  await Promise.all([first, second].map(({ seeStatus }) => seeStatus('the password was replaced')));
  await first.see('flood-0');
  expect(renewed.url).toBe(invitation.url);
  const outdated = await openWindow(browser, invitation.password);
  expect((await outdated.goto(renewed.url)).status()).toBe(401);
  expect(await outdated.locator('body').innerText()).toMatch(/wrong, or it was replaced\. Reload/);
  expect(await faintText(outdated)).toEqual([]);
  await screenshot(outdated, 'wrong-password');
  await (await visit(browser, renewed)).see('flood-0');
});

test('a restart that fails leaves the working terminal alone', async () => {
  const invitation = await share(env);
  const viewer = await visit(browser, invitation);
  const ownPort = new URL(invitation.url).port;
  // The second restart has to borrow the working terminal's port to learn that it cannot have it.
  const neighbour = createServer();
  await once(neighbour.listen(Number(ownPort), '127.0.0.2'), 'listening');
  onTestFinished(() => neighbour.close());
  for (const options of [
    ['--port', String((await listen()).port)],
    ['--port', ownPort, '--host', '127.0.0.2'],
  ]) {
    expect(await twin(['shell', '--web', ...options], { env })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringMatching(/cannot listen.*earlier link and password still work/s),
    });
    await viewer.enter(`echo alive-$((${options.length}))`);
    await viewer.see(`alive-${options.length}`);
    const status = () =>
      fetch(invitation.url, { headers: basic(invitation.password) }).then(({ status }) => status);
    await eventually(status).toBe(200);
  }
  expect(viewer.requests).toEqual([invitation.url]);
  expect((await share(env, '--port', ownPort)).url).toBe(invitation.url);
});

test('the token, the password and the Origin guard both the page and the socket', async () => {
  const { url: link, password, stderr } = await share(env, '--public-url', 'https://tunnel.example/twin/');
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

test('it serves HTTPS with a certificate, and when the machine stops its viewers are told', async () => {
  const { file, tls } = await loopbackCertificate();
  const { url, password } = await share(env, '--tls-cert', file, '--tls-key', file);
  const status = () =>
    new Promise((resolve) => {
      const options = { ca: tls.cert, headers: basic(password), agent: false };
      get(url, options, (response) => resolve(response.resume().statusCode)).on('error', ({ code }) =>
        resolve(code),
      );
    });
  expect(await status()).toBe(200);
  const viewer = await visit(browser, { url, password }, { ignoreHTTPSErrors: true });
  const shell = twinOnTerminal(['shell'], env);
  await viewer.enter('clear; echo more >> README.md; echo edited-$?');
  await shell.see('edited-0');
  expect((await twin(['stop', id], { env })).exitCode).toBe(0);
  await viewer.seeStatus('The machine was stopped, and its edits are saved');
  await viewer.see('edited-0');
  await screenshot(viewer.page, 'stopped');
  await shell.see(`Machine ${id} was stopped. Its edits are saved`);
  expect(await status()).toBe('ECONNREFUSED');
});
