import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { serveControl } from './control.js';
import { Sandbox } from './sandbox.js';

const pageSize = 2;
const killedInListings = 3;
const notFound = [404, { code: 'NotFound', error: 'Sandbox not found' }];
const atCap = { code: 'ConcurrencyLimitExceeded', error: 'Too many concurrent sessions', retryable: true };

/** A gateway for one test, which must leave no sandbox behind and break no rule. */
export async function gatewayForTest(options) {
  const gateway = await new Gateway(options).listen();
  onTestFinished(() => gateway.close());
  return gateway;
}

/**
 * A stand-in for Solari on loopback, written from its published protocol. Listings are paged, ignore the
 * `twin` filter and show killed sandboxes. `faults` says how many more times each other quirk strikes.
 */
export class Gateway {
  key = ['slr', 'live', randomBytes(16).toString('hex')].join('_');
  faults = {
    loseCreateReply: 0,
    ignoreDelete: 0,
    hideLiving: 0,
    failLookup: 0,
    refuseUpgrade: 0,
    dropFirstRequest: 0,
  };
  /** `[status, body, headers]` for the next requests, whatever they ask. */
  nextReplies = [];
  requests = [];
  violations = [];
  sandboxes = [];
  replyDelayMs = 20;
  /** Called with what a command in a guest prints, and its sandbox. */
  onOutput;
  #created = new Map();
  #server = createServer((request, response) => this.#serve(request, response));
  #sockets = new WebSocketServer({ noServer: true, maxPayload: 32 * 1024 * 1024 });

  constructor({ maxSandboxes = 1, hasNode = true } = {}) {
    Object.assign(this, { maxSandboxes, hasNode });
    this.#server.on('upgrade', (request, wire, head) => this.#upgrade(request, wire, head));
  }

  async listen() {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    this.env = {
      SOLARI_API_KEY: this.key,
      SOLARI_BASE_URL: `http://127.0.0.1:${this.#server.address().port}`,
    };
    return this;
  }

  living() {
    return this.sandboxes.filter(({ isAlive }) => isAlive);
  }

  strikes(fault) {
    if (this.faults[fault] === 0) return false;
    this.faults[fault]--;
    return true;
  }

  async close() {
    const left = this.living().length;
    await Promise.all(this.sandboxes.map((sandbox) => sandbox.kill()));
    this.#server.close().closeAllConnections();
    expect({ left, violations: this.violations }).toEqual({ left: 0, violations: [] });
  }

  async #serve(request, response) {
    const { method, url, headers } = request;
    const sent = await text(request);
    const body = sent ? JSON.parse(sent) : undefined;
    this.requests.push({ method, path: url, headers, body });
    if (sent.includes(this.key) || url.includes(this.key)) this.violations.push('the key left its header');
    if (/[:,[]null\b/.test(sent)) this.violations.push('a field was null');
    if (headers.accept !== 'application/json' || (headers['content-type'] === 'application/json') !== !!sent)
      this.violations.push('a header was wrong');
    const [status, reply, more] =
      headers.authorization === `Bearer ${this.key}`
        ? (this.nextReplies.shift() ?? (await this.#route(request, body)))
        : [401, { error: `Invalid key ${headers.authorization}` }];
    if (status === 201 && this.strikes('loseCreateReply')) response.destroy();
    else response.writeHead(status, more).end(typeof reply === 'string' ? reply : JSON.stringify(reply));
  }

  async #route({ method, url, headers }, body) {
    const { pathname, searchParams } = new URL(url, 'http://gateway');
    const [, , id, action, port] = pathname.split('/');
    if (!id)
      return method === 'POST' ? this.#create(headers['idempotency-key'], body) : this.#list(searchParams);
    const sandbox = this.#find(id);
    if (method === 'DELETE') {
      if (!this.strikes('ignoreDelete')) await sandbox?.kill();
      return [200, ''];
    }
    if (!sandbox || this.strikes('hideLiving')) return notFound;
    if (this.strikes('failLookup')) return [500, { code: 'InternalError' }];
    if (action === 'timeout') sandbox.timeoutMs = body.timeoutMs;
    sandbox.touch();
    if (action === 'exec') return sandbox.exec(body);
    return [200, action === 'ports' ? { url: await sandbox.previewUrl(port) } : sandbox.view()];
  }

  #create(idempotencyKey, body) {
    if (idempotencyKey && this.#created.has(idempotencyKey)) return this.#created.get(idempotencyKey);
    if (this.living().length >= this.maxSandboxes) return [429, atCap];
    const sandbox = new Sandbox(body, { hasNode: this.hasNode });
    this.sandboxes.push(sandbox);
    const reply = [201, { sandboxId: sandbox.id, kind: 'sandbox' }];
    this.#created.set(idempotencyKey, reply);
    return reply;
  }

  #list(query) {
    const killed = this.sandboxes.filter(({ isAlive }) => !isAlive).slice(-killedInListings);
    const machine = query.get('metadata.machine');
    const all = this.sandboxes
      .filter((sandbox) => sandbox.isAlive || killed.includes(sandbox))
      .filter(({ body }) => !machine || body.metadata.machine === machine);
    const from = Number(query.get('cursor'));
    const nextCursor = from + pageSize < all.length ? String(from + pageSize) : undefined;
    return [200, { sandboxes: all.slice(from, from + pageSize).map((each) => each.view()), nextCursor }];
  }

  #upgrade(request, wire, head) {
    const sandbox = this.#find(request.url.replace('/control/', ''));
    const isAllowed = sandbox && request.headers.authorization === `Bearer ${this.key}`;
    wire.on('error', () => {});
    if (!isAllowed || this.strikes('refuseUpgrade'))
      return wire.end(`HTTP/1.1 ${isAllowed ? 502 : 404} No\r\nContent-Length: 0\r\n\r\n`);
    this.#sockets.handleUpgrade(request, wire, head, (socket) => {
      sandbox.adopt(socket);
      serveControl(socket, sandbox, this);
    });
  }

  #find(encodedId) {
    return this.living().find(({ id }) => encodeURIComponent(id) === encodedId);
  }
}
