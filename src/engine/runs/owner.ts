import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { hasErrorCode } from '../../support/errors.js';

/** `birth` tells the process from a later one that was given the same pid. */
export const ownerSchema = z.object({ pid: z.number().int().positive(), birth: z.string().optional() });

type Owner = z.infer<typeof ownerSchema>;

export function thisProcess(): Owner {
  return { pid: process.pid, birth: birthOf(process.pid) };
}

export function isAlive(owner: Owner): boolean {
  if (owner.birth !== undefined) return birthOf(owner.pid) === owner.birth;
  try {
    return process.kill(owner.pid, 0);
  } catch (error) {
    return hasErrorCode(error, 'EPERM');
  }
}

/** The start time that Linux keeps for a process. A zombie has none here, nor has any other system. */
function birthOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fieldsAfterName = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return fieldsAfterName[0] === 'Z' ? undefined : fieldsAfterName[19];
  } catch {
    return undefined;
  }
}
