import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { startGuest } from './guest.js';

// Not 127.0.0.1, so that only a server on 0.0.0.0 is reached.
const relay = `const socket = require('net').connect(Number(process.argv[1]), '127.0.0.2');
  socket.on('error', () => {}).on('close', () => process.stdout.write('', () => process.exit()));
  process.stdin.pipe(socket).pipe(process.stdout);`;

/** One sandbox of the stand-in gateway. Its guest starts with the first command on a socket. */
export class Sandbox {
  id = `pool-a:vm-7/org-42.${randomBytes(90).toString('hex')}`;
  isAlive = true;
  sockets = new Set();
  previewTokens = [];
  #guest;
  #preview;
  #expiry;

  constructor(body, options) {
    Object.assign(this, { body, options, timeoutMs: body.timeoutMs });
    this.touch();
  }

  guest() {
    this.#guest ??= startGuest(this.options);
    return this.#guest;
  }

  /** `running` does not prove that the guest answers. */
  async exec({ cmd, args }) {
    if (!this.#guest) return [502, { error: 'Sandbox is not reachable' }];
    const [exitCode] = await once((await this.#guest).run([cmd, ...args]), 'exit');
    return [200, { exitCode: exitCode ?? -1, stdout: '', stderr: '', timedOut: false }];
  }

  view() {
    return { sandboxId: this.id, kind: 'sandbox', state: 'running', metadata: this.body.metadata };
  }

  /** Restarts the idle window, which an open socket holds back. */
  touch() {
    clearTimeout(this.#expiry);
    if (this.sockets.size > 0 || this.body.lifecycle?.onTimeout !== 'kill') return;
    this.#expiry = setTimeout(() => this.kill(), this.timeoutMs).unref();
  }

  adopt(socket) {
    this.sockets.add(socket);
    this.touch();
    socket.on('close', () => {
      this.sockets.delete(socket);
      this.touch();
    });
  }

  /** Closes with 1005, which names no cause. */
  dropSockets() {
    for (const socket of this.sockets) socket.close();
  }

  async previewUrl(port) {
    this.#preview ??= createServer((client) => this.#forward(client, port)).listen(0, '127.0.0.1');
    if (!this.#preview.listening) await once(this.#preview, 'listening');
    this.previewTokens.push(randomBytes(8).toString('hex'));
    return `http://127.0.0.1:${this.#preview.address().port}?pt_token=${this.previewTokens.at(-1)}`;
  }

  async kill() {
    this.isAlive = false;
    this.dropSockets();
    this.#preview?.close();
    this.stopped ??= this.#guest?.then((guest) => guest.stop());
    await this.stopped;
  }

  #forward(client, port) {
    client.on('error', () => {});
    client.once('data', async (head) => {
      client.pause().unshift(head);
      if (!this.previewTokens.some((token) => head.includes(`pt_token=${token}`)))
        return client.end('HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n');
      const child = (await this.guest()).runOnNetwork([process.execPath, '-e', relay, String(port)]);
      client.pipe(child.stdin.on('error', () => {}));
      child.stdout.pipe(client);
      client.on('close', () => child.kill());
    });
  }
}
