import { mkdirSync } from 'node:fs';
import { worktreeState } from '../runs/input-state.js';
import { explain } from '../support/errors.js';
import { keyOf } from '../support/hash.js';
import { cachePath } from '../support/home.js';
import { readJson, writeJson } from '../support/json-file.js';
import { twinVersion } from '../support/package.js';
import { printable } from '../support/printable.js';
import type { Check } from './check.js';
import type { StopAnswer, StopEvent } from './protocol.js';

/** How often in a row an agent is sent back. */
const MAX_BLOCKS = 3;

/** The last check of one folder. */
interface Checked extends Check {
  /** Of the work tree. */
  state: string;
  session: string;
  blocks: number;
}

/** Whether the agent may stop. Whatever goes wrong, it may. */
export async function answerStop(event: StopEvent, signal: AbortSignal): Promise<StopAnswer> {
  try {
    return await decide(event, signal);
  } catch (error) {
    return { systemMessage: printable(`twin could not check the change: ${explain(error)}`) };
  }
}

async function decide({ cwd, session, isContinuing }: StopEvent, signal: AbortSignal): Promise<StopAnswer> {
  const state = await worktreeState(cwd);
  if (state === null) return {};
  const path = cachePath('hook', `${keyOf(twinVersion, cwd)}.json`);
  const last = readJson<Checked>(path);
  const own = last?.session === session ? last : null;
  const isUnchanged = last?.state === state;
  // A commit on the default branch moves the base, and would hide what the agent was sent back for.
  const base = own && 'decision' in own.answer ? own.base : undefined;
  const check = isUnchanged ? last : await (await import('./check.js')).checkChange(cwd, base, signal);

  const blocksSoFar = isContinuing ? (own?.blocks ?? MAX_BLOCKS) : 0;
  const isBlock = 'decision' in check.answer && blocksSoFar < MAX_BLOCKS && !(isContinuing && isUnchanged);
  mkdirSync(cachePath('hook'), { recursive: true });
  writeJson(path, { ...check, state, session, blocks: blocksSoFar + Number(isBlock) } satisfies Checked);
  if (isBlock) return check.answer;
  if ('decision' in check.answer) return { systemMessage: check.headline };
  return isUnchanged ? {} : check.answer;
}
