import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { urlOf, webAddressOf } from '../../../src/machines/web-address.js';
import { Gate } from '../../../src/web-terminal/gate.js';

test.each([
  [{ host: '0.0.0.0' }, 'needs TLS or a tunnel'],
  [{ host: '::' }, 'needs TLS or a tunnel'],
  [{ host: '127.example.com' }, 'needs TLS or a tunnel'],
  [{ host: '' }, 'not an address'],
  [{ host: 'localhost:80' }, 'not an address'],
  [{ host: '0.0.0.0', publicUrl: 'http://tunnel.example' }, 'not an https://'],
  [{ publicUrl: 'tunnel.example' }, 'not an https://'],
  [{ tlsCert: 'cert.pem' }, 'go together'],
  [{ tlsCert: import.meta.filename, tlsKey: import.meta.filename }, 'cannot be used'],
])('%j is refused before anything listens', async (options, message) => {
  await expect(webAddressOf(options)).rejects.toMatchObject({
    exitCode: 2,
    message: expect.stringContaining(message),
  });
});

test.each([
  [{}, 'http://127.0.0.1:7000/'],
  [{ host: '[::1]' }, 'http://[::1]:7000/'],
  [{ host: '0.0.0.0', publicUrl: 'https://tunnel.example/a' }, 'https://tunnel.example/a'],
])('%j is shown as %s', async (options, url) => {
  expect(urlOf(await webAddressOf(options), 7000)).toBe(url);
});

const guess = (gate, password, url = '/?token=link') =>
  gate.refusalOf({ url, headers: { authorization: `Basic ${btoa(`twin:${password}`)}` } });

test('the right password waits behind a wrong one, but not behind a wrong link', async () => {
  const gate = new Gate({ token: 'link', password: 'right' });
  const answered = [];
  const note = (password, url) =>
    guess(gate, password, url).then((refusal) => answered.push(refusal?.status ?? 200));
  await Promise.all([note('right', '/'), note('right')]);
  await Promise.all([note('wrong'), setImmediate().then(() => note('right'))]);
  expect(answered).toEqual([200, 403, 401, 200]);
});

test("a flood of guesses is turned away, and the page's ticket still opens the socket", async () => {
  const gate = new Gate({ token: 'link', password: 'right' });
  const guesses = ['wrong', ...Array(20).fill('right')].map((password) => guess(gate, password));
  const headers = { 'sec-websocket-protocol': `twin-terminal, ${gate.ticket}` };
  expect(await gate.refusalOf({ url: '/?token=link', headers })).toBeUndefined();
  expect((await Promise.all(guesses)).filter((refusal) => refusal?.status === 429)).toHaveLength(5);
});
