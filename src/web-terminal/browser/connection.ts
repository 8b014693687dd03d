import {
  closeCodes,
  heartbeatMs,
  type PageMessage,
  type Size,
  stopCodes,
  subprotocol,
  ticketHeader,
} from '../protocol.js';
import type { State } from './states.js';

const maxKeysPerFrame = 64 * 1024;
const silenceMs = 3 * heartbeatMs;
const [firstRetryMs, lastRetryMs] = [500, 15_000];

/** The endings that trying again cannot mend. */
const endings: Record<number, State> = {
  [closeCodes.sessionEnded]: 'sessionEnded',
  [closeCodes.passwordReplaced]: 'passwordReplaced',
  [stopCodes.saved]: 'saved',
  [stopCodes.none]: 'none',
  [stopCodes.unsaved]: 'unsaved',
};

interface Page {
  ticket: string;
  windowSize(): Size;
  draw(drawing: Uint8Array, done: () => void): void;
  onState(state: State): void;
}

/** The page's socket. After a loss it finds out why, and connects again where that can help. */
export class Connection {
  private socket: WebSocket | undefined;
  /** Aborted to let go of the current socket or inquiry. */
  private attempt = new AbortController();
  private timer: number | undefined;
  private retryMs = firstRetryMs;

  constructor(private readonly page: Page) {}

  open(): void {
    const signal = this.startAttempt();
    // The page's own address, with whatever a tunnel needs in it.
    const address = `${location.origin.replace(/^http/, 'ws')}${location.pathname}${location.search}`;
    const socket = new WebSocket(address, [subprotocol, this.page.ticket]);
    this.socket = socket;
    socket.binaryType = 'arraybuffer';
    let hasDrawn = false;
    const onMessage = ({ data }: MessageEvent<ArrayBuffer | string>): void => {
      this.expectAnswer();
      if (typeof data === 'string' || data.byteLength === 0) return;
      if (!hasDrawn) this.page.onState('connected');
      hasDrawn = true;
      this.retryMs = firstRetryMs;
      this.page.draw(new Uint8Array(data), () => signal.aborted || this.tell({ drawn: data.byteLength }));
    };
    const onClose = ({ code }: CloseEvent): void => {
      const ending = endings[code];
      if (ending) this.end(ending);
      else if (code === closeCodes.noSession) this.retry('noSession');
      else this.inquire(() => this.retry(hasDrawn ? 'connecting' : 'noSocket'));
    };
    socket.addEventListener('open', () => this.tellSize(), { signal });
    socket.addEventListener('message', onMessage, { signal });
    socket.addEventListener('close', onClose, { signal });
    this.expectAnswer();
  }

  tellSize(): void {
    this.tell(this.page.windowSize());
  }

  type(keys: Uint8Array): void {
    for (let at = 0; at < keys.length; at += maxKeysPerFrame) this.send(keys.slice(at, at + maxKeysPerFrame));
  }

  private tell(message: PageMessage): void {
    this.send(JSON.stringify(message));
  }

  private send(data: string | Uint8Array<ArrayBuffer>): void {
    if (this.socket?.readyState === WebSocket.OPEN) this.socket.send(data);
  }

  /** A socket that is refused does not say why, so this asks over HTTP. */
  private async inquire(ifWelcome: () => void): Promise<void> {
    const signal = this.startAttempt();
    this.expectAnswer();
    const headers = { [ticketHeader]: this.page.ticket };
    const address = `${location.origin}${location.pathname}${location.search}`;
    const answer = await fetch(address, { method: 'HEAD', headers, signal }).catch(() => undefined);
    if (signal.aborted) return;
    if (!answer?.headers.has(ticketHeader)) this.retry('unreachable');
    else if (answer.ok) ifWelcome();
    else this.end('passwordReplaced');
  }

  private expectAnswer(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.retry('silent'), silenceMs);
  }

  private retry(state: State): void {
    this.end(state);
    this.timer = setTimeout(() => this.inquire(() => this.open()), this.retryMs);
    this.retryMs = Math.min(2 * this.retryMs, lastRetryMs);
  }

  private end(state: State): void {
    this.startAttempt();
    this.page.onState(state);
  }

  private startAttempt(): AbortSignal {
    clearTimeout(this.timer);
    this.attempt.abort();
    this.socket?.close();
    this.attempt = new AbortController();
    return this.attempt.signal;
  }
}
