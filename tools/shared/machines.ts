import { z } from 'zod';
import type { OpenMachine } from '../../src/machines/open.js';
import type { StoppedMachine } from '../../src/machines/records.js';
import { hasErrorCode, TwinError } from '../../src/support/errors.js';
import { type Access, requireAccess } from './access.js';
import { runLink } from './run-links.js';

export const machineId = z.string().min(1).max(100);

export const machineArgument = machineId
  .optional()
  .describe("The start of a kept machine's id. Leave it out when only one is kept.");

export const savedEditsSchema = z.object({
  machineId: z.string(),
  path: z.string().optional().describe("The patch, on the server's host."),
  patchUri: z.string().optional().describe('The same patch, as a resource.'),
  problem: z.string().optional().describe('Why some edits may be missing.'),
});

type SavedEdits = z.infer<typeof savedEditsSchema>;

/** A kept machine, once it is clear that this client may work on it. */
export async function machineOf(prefix: string | undefined, access: Access): Promise<OpenMachine> {
  const { openMachine } = await import('../../src/machines/open.js');
  const machine = await openMachine(prefix).catch(inToolWords);
  const { allowHost, registryAuth } = machine.record?.options ?? {};
  if (allowHost?.length || registryAuth) {
    const what = `work on machine ${machine.id}, which was kept with allowHost or registryAuth,`;
    requireAccess(access, 'private', what, 'Keep one of your own with replay_capsule.');
  }
  return machine;
}

/** The engine's advice names commands, which an agent may have no way to run. */
export function inToolWords(error: unknown): never {
  if (!(error instanceof TwinError) || !hasErrorCode(error, 'unknown-machine')) throw error;
  const hint = error.hint
    ?.replace('`twin list`', 'list_machines')
    .replace('`twin replay --keep`', 'replay_capsule (keep: true)');
  throw new TwinError(error.code, error.message, { hint });
}

/** What became of the edits of these machines, for those that had any. */
export function savedEditsOf(machines: StoppedMachine[]): SavedEdits[] {
  return machines
    .filter(({ edits, problem }) => edits || problem)
    .map(({ id, runId, edits, problem }) => ({
      machineId: id,
      ...(edits && { path: edits, patchUri: runLink(runId, 'patch').uri }),
      ...(problem && { problem }),
    }));
}

export function describeSavedEdits({ machineId, path, patchUri, problem }: SavedEdits): string {
  return [problem, path && `The edits of ${machineId} are saved in ${path} (${patchUri})`]
    .filter(Boolean)
    .join(' ');
}
