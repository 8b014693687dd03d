import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import {
  faintText,
  launchChromium,
  patience,
  phone,
  screenshot,
  share,
  unreliableRoute,
  visit,
} from '../../support/browser.js';
import { captureIn, makeBugRepo, reportOf } from '../../support/bug.js';
import { twinOnTerminal } from '../../support/terminal.js';
import { git, scratch, twin } from '../../support/twin.js';

// A home of its own, since `twin stop` stops every machine in it.
const env = { TWIN_HOME: scratch() };
const prompt = /twin:\S+#$/;
const onMachine = async (...argv) => (await twin(['exec', '--', ...argv], { env, stdin: 'ignore' })).stdout;
let browser: Browser;
let invitation: Awaited<ReturnType<typeof share>>;

beforeAll(async () => {
  const cwd = await makeBugRepo();
  await git(cwd, 'remote', 'add', 'origin', 'https://example.invalid/acme/due-date.git');
  // A terminal that the machine does not know, and a locale in which bash edits bytes.
  const capsule = await captureIn(cwd, { env: { TERM: 'xterm-kitty', LC_ALL: 'C' } });
  [browser] = await Promise.all([
    launchChromium(),
    reportOf(['replay', capsule, '--keep', '--attempts', '1'], { cwd, env }),
  ]);
  await onMachine('sh', '-c', `echo 'echo $$ > /tmp/shell.pid' > ~/.bashrc`);
  invitation = await share(env);
});
afterAll(() => Promise.all([browser?.close(), twin(['stop', '--force'], { env })]));

/** The first viewer of a test, at the prompt of a session that ends with the test. */
async function start(options = {}, through = invitation) {
  const viewer = await visit(browser, through, options);
  await viewer.see(prompt);
  onTestFinished(() => onMachine('sh', '-c', 'kill -KILL $(cat /tmp/shell.pid)'));
  return viewer;
}

const expectSameScreen = (a, b) =>
  expect.poll(async () => [await a.screen(), await b.screen()], patience).toSatisfy(([x, y]) => x === y);

test('the header names the project and the failing command', async () => {
  const { page, enter, see } = await start();
  await see("twin: you are in the reporter's environment");
  expect(await page.locator('header').innerText()).toMatch(/^due-date\s+fails on node --test\s/);
  await enter('echo "$TZ"; cat day.js');
  await see(/getDate\(\);\s+twin:/);
  await enter(`node -p 'require("./day").dayOf("2024-05-10T00:00:00Z")'`);
  await see(/\n9\s+twin:/);
  await screenshot(page, 'browser-terminal');
});

test('two viewers of different widths edit in vi, and a reload types nothing', async () => {
  const wide = await start({ width: 1200, height: 500 });
  const narrow = await visit(browser, invitation, { width: 620, height: 400 });
  const long = `echo ${'0123456789'.repeat(17)}`;
  await wide.page.keyboard.insertText(long);
  await wide.page.keyboard.press('Home');
  await wide.page.keyboard.type(': ');
  await expect
    .poll(async () => (await wide.screen()).replaceAll('\n', ''), patience)
    .toContain(`# : ${long}`);
  await expectSameScreen(wide, narrow);
  await wide.page.keyboard.press('Enter');

  await wide.enter('vi /tmp/note');
  await narrow.see(/\n~\n~/);
  await wide.page.keyboard.type('ifrom the wide one\n');
  await narrow.see('from the wide one');
  await narrow.page.keyboard.insertText(long);
  await wide.see('echo 0123');
  await expectSameScreen(wide, narrow);
  await screenshot(wide.page, 'vi-wide');
  await narrow.page.reload();
  await narrow.see('from the wide one');
  await narrow.page.keyboard.press('Escape');
  await narrow.page.keyboard.type(':wq\n');
  await wide.see(prompt);
  expect(await onMachine('cat', '/tmp/note')).toBe(`from the wide one\n${long}`);

  await wide.page.reload();
  await wide.see(prompt);
  const third = await visit(browser, invitation);
  await third.enter('echo clean-$?');
  for (const viewer of [wide, narrow, third]) {
    await viewer.see(/# echo clean-\$\?\nclean-0\ntwin:\S+#$/);
    expect(viewer.complaints).toEqual([]);
  }
});

test('a browser shares vi and long lines with a wider `twin shell`', async () => {
  const page = await start({ width: 620, height: 400 });
  const shell = twinOnTerminal(['shell'], env);
  await expect.poll(shell.shown, patience).toMatch(/#\n+Attached to machine \w+\. Ctrl-\] detaches\.$/);
  shell.type(`echo ${'abcdefghij'.repeat(15)}\x01: `);
  await page.see('# : echo abc');
  await expectSameScreen(page, { screen: shell.shown });
  shell.type('\rvi /tmp/both\r');
  await page.see(/\n~\n~/);
  shell.type('ifrom the shell\r');
  await page.see('from the shell');
  await page.page.keyboard.type('from the page');
  await expect.poll(shell.shown, patience).toContain('from the shell\nfrom the page');
  await expectSameScreen(page, { screen: shell.shown });
  shell.type('\x1b:wq\r');
  await page.see(prompt);
  await expectSameScreen(page, { screen: shell.shown });
  expect(await onMachine('cat', '/tmp/both')).toBe('from the shell\nfrom the page');

  // The session follows the smallest window.
  shell.resize(40, 10);
  await page.enter('clear; until [ "$(stty size)" = "10 40" ]; do sleep 0.1; done; echo small-$?');
  await page.see(/^small-0/);
  await expectSameScreen(page, { screen: shell.shown });
  shell.type('\x1d');
  expect(await shell.exited).toBe(0);
  await page.enter('until [ "$(stty size)" != "10 40" ]; do sleep 0.1; done; echo large-$?');
  await page.see('large-0');
});

test('the arrow keys work in less after much paging and a reload', async () => {
  const { page, enter, see } = await start({ height: 700 });
  await enter("seq -f '%0100g' 9000 | less");
  await see(/^0+1\n/);
  await page.keyboard.insertText('4000j');
  await see(/^0+4001\n/);
  await page.reload();
  await see(/^0+4001\n/);
  await page.keyboard.press('ArrowDown');
  await see(/^0+4002\n/);
});

test("clear and top work whatever the reporter's terminal was, and commands keep the reporter's locale", async () => {
  const { enter, see } = await start();
  await see('TERM is xterm-256color in this shell; the reporter had xterm-kitty');
  await enter('top -n 1 >/dev/null && clear && echo drawn-$?');
  await see(/^drawn-0/);
  await enter('(printenv LC_ALL); false last');
  await enter('echo "$? $_ $(printenv LC_ALL) $(printf é | wc -m)"');
  await see(/\nC\n.*\n1 last C 2\n/);
  expect(await onMachine('printenv', 'TERM')).toBe('xterm-kitty');
});

test('after emoji and Backspace, the line shown is the one that runs', async () => {
  const { page, see, screen } = await start();
  await page.keyboard.insertText('echo a😀🥲漢é👍b😀🫠');
  for (const key of ['Backspace', 'Backspace', 'ArrowLeft', 'Backspace', 'Backspace', 'c'])
    await page.keyboard.press(key);
  await see(/# echo a😀🥲漢cb$/u);
  await page.keyboard.press('Enter');
  await see(/# echo a😀🥲漢cb\na😀🥲漢cb\n/u);

  // Some of these are newer than the emulator's tables, and some than the machine's.
  for (const [at, emoji] of ['🥲', '🫠', '🫨', '🫩', '👍🏽', '❤️', '🇩🇪', '👨‍👩‍👧'].entries()) {
    await page.keyboard.insertText(`clear; echo ${emoji}a${emoji}`);
    await page.keyboard.press('Backspace');
    await page.keyboard.type(`-${at}`);
    await see(new RegExp(`-${at}$`));
    const shown = (await screen()).split('echo ').at(-1);
    await page.keyboard.press('Enter');
    await see(new RegExp(`^${shown}\n`, 'u'));
  }
});

test('the usual keys copy and paste, and Ctrl+C still interrupts', async () => {
  const { page, enter, see } = await start({ permissions: ['clipboard-read', 'clipboard-write'] });
  for (const [word, copy, paste] of [
    ['one'.repeat(60), 'Control+c', 'Control+v'],
    ['two', 'Control+Shift+C', 'Control+Shift+V'],
    ['three', 'Control+Insert', 'Shift+Insert'],
  ]) {
    await enter(`clear; echo ${word}`);
    await see(new RegExp(`^${word.slice(0, 9)}[^#]*#$`));
    await page.locator('.xterm-screen').dblclick({ position: { x: 10, y: 8 } });
    await page.keyboard.press(copy);
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText()), patience).toBe(word);
    await page.keyboard.type('printf ');
    await page.keyboard.press(paste);
    await see(`printf ${word.slice(0, 9)}`);
    await enter(' | wc -c');
    await see(`\n${word.length}\n`);
  }
  await enter("sh -c 'echo started-$?; exec sleep 600'");
  await see('started-0');
  await page.keyboard.press('Control+c');
  await see(/\^C\s+twin:/);
});

test('all text is readable, and the keyboard reaches every button', async () => {
  const { page, enter, see, seeStatus } = await start({ width: 590, height: 500 });
  await enter(
    `clear; for s in 30 34 90 2 '2;31' '38;5;17' '37;47' '2;7' '38;2;2;2;2'; do printf "\\e[$s""m$s\\e[0m\\n"; done`,
  );
  await see(/\n38;2;2;2;2\ntwin/);
  expect(await faintText(page)).toEqual([]);
  const focused = () => page.evaluate(() => document.activeElement.textContent);
  for (const label of ['Paste', '→', '↑']) {
    await page.keyboard.press('Shift+Tab');
    expect(await focused()).toBe(label);
  }
  await page.keyboard.press('Enter');
  await see(/done$/);
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press('Tab');
  await page.keyboard.press('Control+u');
  await enter('exit');
  await seeStatus('The session has ended');
  await see('38;2;2;2;2');
  expect(await faintText(page)).toEqual([]);
  await screenshot(page, 'ended');
  await expect
    .poll(() => page.keyboard.press('Shift+Tab').then(focused), patience)
    .toBe('Start a new session');
  await page.keyboard.press('Enter');
  await see(/^twin: you are in/);
  await enter('echo again-$?');
  await see('again-0');
});

test('a phone scrolls by touch, and has Ctrl, Esc, Tab and arrows', async () => {
  const { page, enter, see, screen } = await start(phone);
  const tap = (name) => page.getByRole('button', { name, exact: true }).tap();
  const touch = await page.context().newCDPSession(page);
  const drag = async (from, to) => {
    const send = (type, y) =>
      touch.send('Input.dispatchTouchEvent', { type, touchPoints: y ? [{ x: 150, y }] : [] });
    await send('touchStart', from);
    for (let step = 1; step <= 6; step++) await send('touchMove', from + ((to - from) * step) / 6);
    await send('touchEnd');
  };
  const topLine = async () => Number.parseInt(await screen(), 10);
  await enter('seq 200');
  await see(/\n200\ntwin/);
  const atBottom = await topLine();
  await drag(150, 450);
  await expect.poll(topLine, patience).toBeLessThan(atBottom - 12);

  await page.keyboard.type('cat day.t');
  await tap('Tab');
  await see(/cat day\.test\.js$/);
  await page.keyboard.press('Enter');
  await see(/midnight[^#]*#$/);
  await tap('Up');
  await see(/# cat day\.test\.js$/);
  await screenshot(page, 'browser-terminal-phone');
  await tap('Ctrl');
  await page.keyboard.insertText('c');
  await see(/\^C\ntwin:\S+#$/);

  await enter('seq 200 > /tmp/numbers; vi /tmp/numbers');
  await see(/^1\n2\n/);
  for (let drags = 0; drags < 3; drags++) await drag(500, 100);
  await expect.poll(topLine, patience).toBeGreaterThan(10);
  await page.keyboard.type('ityped');
  await tap('Esc');
  await page.keyboard.type(':q!\n');
  await see(prompt);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(phone.viewport.width);
});

test('when the network goes silent the page says so, keeps the screen, and comes back', async () => {
  const route = await unreliableRoute(invitation.url);
  const { page, enter, see, seeStatus } = await start(
    { ...phone, fakeClock: true },
    { ...invitation, url: route.url },
  );
  await enter('mark=42; echo before-$mark');
  await see(/before-42\ntwin/);
  route.isSilent = true;
  await page.clock.fastForward(16_000);
  await seeStatus('the network went silent');
  await see('before-42');
  await screenshot(page, 'phone-silent');
  route.cut();
  await seeStatus(/^Connected/);
  await enter('echo after-$mark');
  await see(/before-42[^$]*\$mark\nafter-42/);

  // A page that was cut off learns of a new password too.
  route.isSilent = true;
  invitation = await share(env);
  route.cut();
  await seeStatus('the password was replaced');
});
