// The stop event of Claude Code and Codex. Codex refuses an answer with any other key.
import { messageOf, TwinError } from '../support/errors.js';
import { isRecord, textOf } from '../support/shapes.js';

export interface StopEvent {
  cwd: string;
  session: string;
  /** The agent is going on only because a stop hook sent it back. */
  isContinuing: boolean;
}

/** `reason` goes to the agent, and `systemMessage` to its user. */
export type StopAnswer = { decision: 'block'; reason: string } | { systemMessage?: string };

export function parseStopEvent(text: string): StopEvent {
  let event: unknown;
  try {
    event = JSON.parse(text);
  } catch (error) {
    throw notAnEvent(messageOf(error));
  }
  if (!isRecord(event)) throw notAnEvent('it is no JSON object');
  return {
    cwd: textOf(event.cwd) || process.env.CLAUDE_PROJECT_DIR || process.cwd(),
    session: textOf(event.session_id) ?? '',
    isContinuing: event.stop_hook_active === true,
  };
}

/** It exits 1: to a client, 2 means "send the agent back", which would never end. */
export function notAnEvent(why: string): TwinError {
  return new TwinError('bad-event', `twin hook takes a stop event on stdin, and nothing else (${why})`, {
    hint: 'Add it as a Stop hook of your coding agent. To check a change yourself, run twin verify.',
  });
}
