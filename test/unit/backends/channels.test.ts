import { randomBytes } from 'node:crypto';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setImmediate as turn } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { frame, frameKinds, Multiplexer } from '../../../src/backends/guest/channels.js';
import { GuestConnection } from '../../../src/backends/guest/connection.js';
import { joinStreams } from '../../../src/backends/guest/join-streams.js';

const json = (value) => Buffer.from(JSON.stringify(value));
const command = { argv: ['true'], cwd: '/', env: {}, timeoutMs: 60_000 };

function pair() {
  const [down, up] = [new PassThrough(), new PassThrough()];
  return [joinStreams(up, down), joinStreams(down, up)];
}

/** What `run` makes of a machine that answers with these bytes and then hangs up. */
function runAgainst(bytes) {
  const [down, up] = [new PassThrough().resume(), new PassThrough()];
  const result = new GuestConnection('m', joinStreams(up, down)).run(command);
  up.end(bytes);
  return result;
}

test('a channel that nobody reads holds up its writer, and no other channel', async () => {
  const [near, far] = pair();
  const [host, guest] = [new Multiplexer(near, 'host'), new Multiplexer(far, 'guest')];
  const content = randomBytes(3_000_000);
  guest.onChannel = (_request, channel) => channel.end(content);
  const [stalled, other] = [host.open(null), host.open(null)];
  expect((await buffer(other)).equals(content)).toBe(true);
  await turn();
  expect(stalled.readableLength).toBeLessThanOrEqual(512 * 1024);
  expect((await buffer(stalled)).equals(content)).toBe(true);
});

test('an honest answer is believed', async () => {
  expect(await runAgainst(frame(frameKinds.end, 1, json({ exitCode: 3 })))).toMatchObject({ exitCode: 3 });
});

const passed = frame(frameKinds.end, 1, json({ exitCode: 0 }));
const tooMuch = Array(9).fill(frame(frameKinds.data, 1, Buffer.alloc(64 * 1024)));
test.each([
  ['nothing', []],
  ['no exit code', [frame(frameKinds.end, 1, json({}))]],
  ['an exit code that is text', [frame(frameKinds.end, 1, json({ exitCode: '0' }))]],
  ['a signal with an escape in it', [frame(frameKinds.end, 1, json({ signal: 'SIG\x1b[2J' }))]],
  ['broken JSON', [frame(frameKinds.end, 1, Buffer.from('{')), passed]],
  ['a frame of 4 GB', [Buffer.from([2, 0, 0, 0, 1, 255, 255, 255, 255]), passed]],
  ['more than the window', [...tooMuch, passed]],
  ["one of the host's channel ids", [frame(frameKinds.open, 3, json({})), passed]],
])('a machine that sends %s is lost', async (_what, frames) => {
  await expect(runAgainst(Buffer.concat(frames))).rejects.toMatchObject({ code: 'machine-lost' });
});

test('no run of frames without a result crashes the host or makes up a result', async () => {
  const payload = fc.oneof(fc.uint8Array().map(Buffer.from), fc.jsonValue().map(json));
  const frames = fc.array(fc.tuple(fc.integer({ min: 0, max: 7 }), fc.nat(4), payload));
  await fc.assert(
    fc.asyncProperty(frames, async (list) => {
      const bytes = Buffer.concat(list.map(([kind, id, content]) => frame(kind, id, content)));
      await expect(runAgainst(bytes)).rejects.toMatchObject({ code: 'machine-lost' });
    }),
    { seed: 7, numRuns: 300 },
  );
});
