import { randomBytes } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { isSameSecret } from '../support/hash.js';
import type { Refusal } from '../support/listen.js';
import { ticketHeader } from './protocol.js';

export const terminalUser = 'twin';

const firstPenaltyMs = 250;
const maxPenaltyMs = 4000;
const maxGuessesInLine = 16;

export interface Credentials {
  /** The `token` in the link's query. */
  token: string;
  password: string;
}

const badOrigin = { status: 403, message: 'This Origin is not allowed.' };
const badToken = {
  status: 403,
  message: 'This link is incomplete or out of date. Copy all of it, or ask whoever sent it for a new one.',
};
const tooMany = {
  status: 429,
  message: 'Too many wrong passwords. Wait a minute, then reload this page.',
  headers: { 'Retry-After': '60' },
};
const oldTicket = { status: 403, message: 'The password was replaced.' };
const askForPassword = {
  status: 401,
  message: `The password is missing or wrong, or it was replaced. Reload this page and sign in as "${terminalUser}", with the password that came with the link. If that fails, ask whoever sent the link for the current one.`,
  headers: { 'WWW-Authenticate': 'Basic realm="twin", charset="UTF-8"' },
};

export function newSecret(): string {
  return randomBytes(18).toString('hex');
}

/** Decides who gets the page and the socket. */
export class Gate {
  /** The page's proof that it was opened with the password: not every browser sends that with a socket. */
  readonly ticket = newSecret();
  #line: Promise<unknown> = Promise.resolve();
  #inLine = 0;
  #penaltyMs = firstPenaltyMs;

  constructor(private readonly settings: Credentials & { publicUrl?: string | undefined }) {}

  async refusalOf({ url = '', headers }: IncomingMessage): Promise<Refusal | undefined> {
    if (headers.origin !== undefined && !this.#isOwnOrigin(headers.origin, headers.host)) return badOrigin;
    const token = URL.parse(url, 'http://localhost')?.searchParams.get('token') ?? '';
    // These stay out of the line, so that someone without the link cannot keep its owner waiting.
    if (!isSameSecret(token, this.settings.token)) return sleep(firstPenaltyMs, badToken);
    const offered = String(headers[ticketHeader] ?? headers['sec-websocket-protocol'] ?? '').split(',');
    if (offered.some((name) => isSameSecret(name.trim(), this.ticket))) return undefined;
    // A 401 would make the browser ask for a password, over a page that has yet to say why.
    if (ticketHeader in headers) return oldTicket;
    const [, basic] = /^Basic +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
    return basic ? this.#checkInTurn(Buffer.from(basic, 'base64').toString()) : askForPassword;
  }

  #isOwnOrigin(origin: string, host: string | undefined): boolean {
    const { publicUrl } = this.settings;
    if (publicUrl !== undefined && origin === new URL(publicUrl).origin) return true;
    return host !== undefined && URL.parse(origin)?.host === host;
  }

  /** Passwords are checked one at a time, so guessing on many connections is no faster. */
  async #checkInTurn(guess: string): Promise<Refusal | undefined> {
    if (this.#inLine >= maxGuessesInLine) return tooMany;
    this.#inLine += 1;
    const turn = this.#line.then(() => this.#check(guess));
    this.#line = turn;
    const refusal = await turn;
    this.#inLine -= 1;
    return refusal;
  }

  async #check(guess: string): Promise<Refusal | undefined> {
    if (isSameSecret(guess, `${terminalUser}:${this.settings.password}`)) {
      this.#penaltyMs = firstPenaltyMs;
      return undefined;
    }
    await sleep(this.#penaltyMs);
    this.#penaltyMs = Math.min(2 * this.#penaltyMs, maxPenaltyMs);
    return askForPassword;
  }
}
