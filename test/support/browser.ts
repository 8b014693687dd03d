import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import which from 'which';
import { twin } from './twin.js';

export const patience = { timeout: 60_000, interval: 50 };
export const phone = {
  viewport: { width: 390, height: 664 },
  isMobile: true,
  hasTouch: true,
  deviceScaleFactor: 2,
};

export async function launchChromium() {
  const args = ['--disable-gpu', '--disable-quic', '--no-proxy-server'];
  return chromium.launch({ executablePath: await which('chromium'), args, timeout: 120_000 });
}

export async function share(env, ...options) {
  const { stdout: url, stderr, exitCode } = await twin(['shell', '--web', ...options], { env });
  expect(exitCode, stderr).toBe(0);
  return { url, stderr, password: /^password {2}(\S+)$/m.exec(stderr)[1] };
}

/** A window of its own, closed when the test ends. */
export async function openWindow(browser, password, { width = 1000, height = 300, ...options } = {}) {
  const httpCredentials = { username: 'twin', password };
  const context = await browser.newContext({ httpCredentials, viewport: { width, height }, ...options });
  onTestFinished(() => context.close());
  context.setDefaultTimeout(patience.timeout);
  return context.newPage();
}

/** Opens a browser terminal, and waits until it is connected. */
export async function visit(browser, { url, password }, { fakeClock = false, ...options } = {}) {
  const page = await openWindow(browser, password, options);
  const [requests, complaints] = [[], []];
  page.on('request', (request) => requests.push(request.url()));
  page.on('console', (message) => message.type() === 'error' && complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  if (fakeClock) await page.clock.install();
  await page.goto(url);
  const rows = async () =>
    (await page.locator('.xterm-rows > div').allTextContents()).map((row) =>
      row.replaceAll('\u00a0', ' ').trimEnd(),
    );
  const screen = async () => (await rows()).join('\n').trimEnd();
  const see = (text) => expect.poll(screen, patience).toMatch(text);
  const seeStatus = (text) => expect.poll(() => page.getByRole('status').innerText(), patience).toMatch(text);
  await seeStatus('Connected');
  const enter = async (line) => {
    await page.keyboard.insertText(line);
    await page.keyboard.press('Enter');
  };
  return { page, requests, complaints, screen, see, seeStatus, enter };
}

/** Saves a picture of the page when TWIN_TEST_SCREENSHOTS names a folder. */
export async function screenshot(page, name) {
  const folder = process.env.TWIN_TEST_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}

/** The text on the page whose contrast with its background is under 4.5:1, by WCAG's formula. */
export function faintText(page) {
  return page.evaluate(() => {
    const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
    const luminance = (rgb) =>
      rgb
        .map((value) => (value <= 10 ? value / 255 / 12.92 : ((value / 255 + 0.055) / 1.055) ** 2.4))
        .reduce((sum, value, at) => sum + value * [0.2126, 0.7152, 0.0722][at], 0);
    const backgroundOf = (element) => {
      const [red, green, blue, alpha] = channels(getComputedStyle(element).backgroundColor);
      return alpha === 0 ? backgroundOf(element.parentElement) : [red, green, blue];
    };
    const isFaint = (element) => {
      const back = backgroundOf(element);
      const [red, green, blue, alpha = 1] = channels(getComputedStyle(element).color);
      const front = [red, green, blue].map((value, at) => value * alpha + back[at] * (1 - alpha));
      const [dark, light] = [front, back].map(luminance).sort((a, b) => a - b);
      return (light + 0.05) / (dark + 0.05) < 4.5;
    };
    return [...document.querySelectorAll('h1, p, code, button, .xterm-rows span')]
      .filter((element) => element.textContent.trim() && element.checkVisibility() && isFaint(element))
      .map((element) => element.textContent);
  });
}

/** A way to a URL's port that can go silent, as a network does, with no connection closed. */
export async function unreliableRoute(url) {
  const route = { url: '', isSilent: false };
  const target = new URL(url);
  const { port, hostname } = target;
  const sockets = [];
  const server = createServer((near) => {
    const far = connect(Number(port), hostname);
    sockets.push(near, far);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.on('data', (chunk) => route.isSilent || to.write(chunk));
      from.on('error', () => {}).on('close', () => route.isSilent || to.destroy());
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    route.isSilent = false;
    for (const socket of sockets.splice(0)) socket.destroy();
  };
  onTestFinished(() => {
    server.close();
    cut();
  });
  target.port = server.address().port;
  return Object.assign(route, { url: target.href, cut });
}
