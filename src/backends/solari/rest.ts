import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { messageOf, TwinError } from '../../support/errors.js';
import { type Account, dial, fieldsIn, quoted } from './account.js';

const attempts = 6;
const passingStatuses = [502, 503, 504, 507];
/** The gateway flags its cap as `retryable`, yet asks not to be asked again. */
const capCodes = ['ConcurrencyLimitExceeded', 'ObjectLimit'];
const answerMs = 60_000;
const longestWaitMs = 30_000;

interface Call {
  method: 'GET' | 'POST' | 'DELETE';
  /** Without it, the call is about `/sandboxes` as a whole. */
  sandboxId?: string;
  /** Follows the id, or `/sandboxes`. */
  suffix?: string;
  body?: object;
  idempotencyKey?: string;
  /** Ends the retries. A request under way is waited for, since it may make a sandbox. */
  signal?: AbortSignal | undefined;
}

interface Reply {
  /** 0 when the network failed. */
  status: number;
  text: string;
  retryAfterMs: number;
}

const agents = new Map<string, Agent>();

/** Makes a REST call, again where the service's rules allow it. A sandbox that is gone throws `solari-gone`. */
export async function ask(account: Account, call: Call): Promise<Record<string, unknown>> {
  const isRepeatable = call.method !== 'POST' || call.idempotencyKey !== undefined;
  for (let attempt = 1; ; attempt++) {
    const reply = await send(account, call);
    if (reply.status >= 200 && reply.status < 300) return fieldsIn(reply.text);
    if (!isRepeatable || attempt === attempts || !mayPass(reply)) throw refusal(account, call, reply);
    const backoffMs = Math.min(150 * 2 ** (attempt - 1), 8000) + Math.random() * 250;
    const waitMs = Math.min(Math.max(backoffMs, reply.retryAfterMs), longestWaitMs);
    await sleep(waitMs, undefined, { signal: call.signal });
  }
}

async function send(account: Account, call: Call): Promise<Reply> {
  const { method, sandboxId, suffix = '', body, idempotencyKey } = call;
  const path = sandboxId ? `/sandboxes/${encodeURIComponent(sandboxId)}` : '/sandboxes';
  try {
    const response = await request(account.baseUrl + path + suffix, {
      method,
      dispatcher: agentFor(account),
      signal: AbortSignal.timeout(answerMs),
      body: body && JSON.stringify(body),
      headers: {
        authorization: `Bearer ${account.key}`,
        accept: 'application/json',
        ...(body && { 'content-type': 'application/json' }),
        ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
      },
    });
    const retryAfterMs = Number(response.headers['retry-after']) * 1000 || 0;
    return { status: response.statusCode, text: await response.body.text(), retryAfterMs };
  } catch (error) {
    return { status: 0, text: messageOf(error), retryAfterMs: 0 };
  }
}

function agentFor(account: Account): Agent {
  const agent =
    agents.get(account.baseUrl) ??
    new Agent({
      connect: (_target, done) => {
        dial(account).then(
          (socket) => done(null, socket),
          (error) => done(error, null),
        );
      },
    });
  agents.set(account.baseUrl, agent);
  return agent;
}

function mayPass({ status, text }: Reply): boolean {
  if (isCap(status, text)) return false;
  return status === 0 || passingStatuses.includes(status) || fieldsIn(text).retryable === true;
}

function isCap(status: number, text: string): boolean {
  const { code } = fieldsIn(text);
  return status === 429 && (code === undefined || capCodes.includes(String(code)));
}

function refusal(account: Account, { sandboxId }: Call, { status, text }: Reply): TwinError {
  const { error, message, code } = fieldsIn(text);
  const words = quoted(error ?? message ?? code ?? text, account, sandboxId);
  const said = `${status} ${words}`.trim();
  const failure = (name: string, what: string, hint: string): TwinError =>
    new TwinError(`solari-${name}`, `Solari ${what}`, { hint });
  if (status === 0)
    return failure(
      'unreachable',
      `cannot be reached: ${words}`,
      'Check your connection and SOLARI_BASE_URL.',
    );
  if (status === 401) return failure('refused', `refused the key (${said})`, 'Check SOLARI_API_KEY.');
  if (status === 402 || status === 403)
    return failure('refused', `refused the account (${said})`, "Check the account's plan and credit.");
  if (isCap(status, text)) {
    const hint = 'Wait for a run to end, or free one with `twin stop --backend solari`.';
    return failure('refused', `allows this account no more sandboxes at once (${said})`, hint);
  }
  if (sandboxId && (status === 404 || status === 410))
    return failure('gone', 'no longer has the sandbox', 'Run the command again.');
  return failure('failed', `answered ${said}`, 'Try again later, and check SOLARI_BASE_URL if it is set.');
}
