import { once } from 'node:events';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { hasErrorCode, messageOf, TwinError } from '../../support/errors.js';
import { recordOf } from '../../support/shapes.js';
import { dial, fieldsIn, quoted } from './account.js';
import type { Sandbox } from './sandboxes.js';

const redialMs = [150, 300];
const answerMs = 300_000;
const pingMs = 20_000;
const maxMissedPings = 4;
const maxEarlyEvents = 1024;

type Frame = Record<string, unknown>;

/** Opens a sandbox's control socket. One can open and then drop, so it must first answer a request. */
export async function openControl(sandbox: Sandbox): Promise<Control> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await connect(sandbox);
    } catch (error) {
      const why = quoted(messageOf(error), sandbox.account, sandbox.sandboxId);
      const waitMs = redialMs[attempt];
      if (waitMs === undefined || /timed out/.test(why)) {
        throw hasErrorCode(error, 'machine-lost') ? error : lost(sandbox, why);
      }
      await sleep(waitMs);
    }
  }
}

// The address is derived and not taken from a reply, so that the key goes to one host only.
async function connect(sandbox: Sandbox): Promise<Control> {
  const { account, sandboxId } = sandbox;
  const wire = await dial(account);
  const socket = new WebSocket(`${account.baseUrl}/control/${encodeURIComponent(sandboxId)}`, {
    headers: { Authorization: `Bearer ${account.key}` },
    handshakeTimeout: 15_000,
    perMessageDeflate: false,
    createConnection: () => wire,
  });
  const control = new Control(sandbox, socket, wire);
  try {
    await once(socket, 'open');
    await control.call('fs.stat', { path: '/' });
    return control;
  } catch (error) {
    control.close();
    throw error;
  }
}

/** Requests, replies and the events of commands, as lines of JSON on one WebSocket. */
export class Control {
  /** Why the socket has closed, once it has. */
  endedBecause: string | undefined;
  private readonly calls = new Map<string, (reply: Frame | null) => void>();
  private readonly commands = new Map<string, (event: Frame | null) => void>();
  private early: Frame[] = [];
  private unfinishedLine = '';
  private lastId = 0;
  private missedPings = 0;
  private readonly heartbeat = setInterval(() => this.ping(), pingMs).unref();

  constructor(
    readonly sandbox: Sandbox,
    private readonly socket: WebSocket,
    private readonly wire: Socket,
  ) {
    const decoder = new TextDecoder();
    socket.on('message', (data: Buffer) => this.receive(decoder.decode(data, { stream: true })));
    socket.on('pong', () => this.receive(''));
    // No close code names a cause.
    const dropped =
      'its connection to Solari closed, as when the network fails or the guest runs out of memory';
    for (const event of ['close', 'error']) socket.on(event, () => this.close(dropped));
  }

  /** Throws `machine-lost` when no answer comes. */
  async call(method: string, params: object): Promise<Frame> {
    if (this.endedBecause) throw this.lost();
    const id = String(++this.lastId);
    const timer = setTimeout(() => this.close('Solari did not answer'), answerMs).unref();
    const reply = await new Promise<Frame | null>((resolve) => {
      this.calls.set(id, resolve);
      this.socket.send(`${JSON.stringify({ id, method, params })}\n`);
    });
    clearTimeout(timer);
    this.calls.delete(id);
    if (!reply) throw this.lost();
    if (reply.ok === true) return recordOf(reply.result);
    const { account, sandboxId, id: machineId } = this.sandbox;
    const why = quoted(recordOf(reply.error).message ?? reply.error, account, sandboxId);
    throw new TwinError('machine-error', `Solari refused ${method} on machine ${machineId}: ${why}`);
  }

  /** Hands over a command's events in order, those from before its reply too. Null means the socket closed. */
  follow(cmdId: string, onEvent: (event: Frame | null) => void): void {
    this.commands.set(cmdId, onEvent);
    for (const event of this.early.splice(0)) this.dispatch(event);
    if (this.endedBecause && this.commands.delete(cmdId)) onEvent(null);
  }

  /** Whether the socket keeps this process alive. */
  holdProcess(isHeld: boolean): void {
    if (isHeld) this.wire.ref();
    else this.wire.unref();
  }

  close(reason = 'it was stopped'): void {
    if (this.endedBecause) return;
    this.endedBecause = reason;
    clearInterval(this.heartbeat);
    this.socket.terminate();
    for (const waiting of [...this.calls.values(), ...this.commands.values()]) waiting(null);
    this.commands.clear();
  }

  lost(): TwinError {
    return lost(this.sandbox, this.endedBecause ?? 'it stopped answering');
  }

  private receive(text: string): void {
    this.missedPings = 0;
    const lines = text.split('\n');
    lines[0] = this.unfinishedLine + lines[0];
    this.unfinishedLine = lines.pop() ?? '';
    for (const line of lines) if (!this.endedBecause) this.dispatch(fieldsIn(line));
  }

  private dispatch(frame: Frame): void {
    if (frame.type === undefined && frame.stream === undefined) this.calls.get(String(frame.id))?.(frame);
    if (frame.type !== 'cmd.data' && frame.type !== 'cmd.exit') return;
    const cmdId = String(frame.cmdId);
    const onEvent = this.commands.get(cmdId);
    if (onEvent) {
      if (frame.type === 'cmd.exit') this.commands.delete(cmdId);
      onEvent(frame);
    } else if (this.early.push(frame) > maxEarlyEvents) {
      // Output with a hole in it would be worse than none.
      this.close('Solari sent output for a command that it never confirmed');
    }
  }

  /** A network can drop a connection without closing it. */
  private ping(): void {
    if (++this.missedPings > maxMissedPings) this.close('its connection to Solari went silent');
    else if (this.socket.readyState === WebSocket.OPEN) this.socket.ping();
  }
}

function lost({ id }: Sandbox, why: string): TwinError {
  return new TwinError('machine-lost', `machine ${id} was lost: ${why}`, {
    hint: 'If it happens again, check your connection or raise TWIN_SOLARI_MEMORY_MB.',
  });
}
