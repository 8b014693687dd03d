import { z } from 'zod';
import { isHidden, isRunning, markOf } from '../support/processes.js';
import { isPidInUse } from '../support/work-folder.js';

export const ownerSchema = z.object({
  pid: z.number().int().positive(),
  startTicks: z.string(),
  boot: z.string(),
  namespace: z.string(),
});

type Owner = z.infer<typeof ownerSchema>;

export function thisProcess(): Owner {
  return markOf(process.pid);
}

export function isAlive(owner: Owner): boolean {
  if (owner.boot) return isRunning(owner) || isHidden(owner);
  // Outside Linux, the pid is all there is to go by.
  return isPidInUse(owner.pid);
}
