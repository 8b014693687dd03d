import type { Channel } from '../channels.js';

/** How long an idle machine waits for its keeper to save the edits and stop it. */
const graceMs = 120_000;
const reportEveryMs = 15_000;

const watchers = new Map<Channel, () => void>();
let idleMs: number | undefined;
let users = 0;
let timer: NodeJS.Timeout | undefined;

export function stopWhenIdle(afterMs: number): void {
  idleMs = afterMs;
  markUsed();
}

/** The machine is not idle until the returned function is called. */
export function beginUse(): () => void {
  users++;
  markUsed();
  return () => {
    users--;
    markUsed();
  };
}

export function markUsed(): void {
  if (idleMs === undefined) return;
  for (const watcher of watchers.keys()) watcher.tell('used');
  clearTimeout(timer);
  timer = users > 0 ? setTimeout(markUsed, reportEveryMs) : setTimeout(announceIdle, idleMs);
}

export function untilIdle(channel: Channel): Promise<void> {
  channel.once('close', () => watchers.delete(channel));
  return new Promise((resolve) => watchers.set(channel, resolve));
}

function announceIdle(): void {
  timer = setTimeout(() => process.exit(), watchers.size > 0 ? graceMs : 0);
  for (const announce of watchers.values()) announce();
}
