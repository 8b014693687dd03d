import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { runPath } from '../../src/runs/record.js';
import { listFolder, writeWhole } from '../../src/support/json-file.js';
import { printable } from '../../src/support/printable.js';
import { jsonBytes } from './result.js';
import { runLink } from './run-links.js';

/** Leaves the report beside it room for its verdict and key lines. */
const MAX_INLINE_BYTES = 3500;

export const patchFieldsSchema = z.object({
  editedMachineId: z.string().describe('The kept machine whose edits were verified.'),
  patch: z.string().optional().describe('Those edits, exactly. Absent if too long, or not plain text.'),
  patchPath: z.string().describe("The same patch, saved on the server's host."),
  patchUri: z.string(),
});

export type PatchFields = z.infer<typeof patchFieldsSchema>;

/** Saves a machine's edits with the run that verifies them. A patch is shown whole or not at all. */
export function savePatch(runId: string, editedMachineId: string, patch: Buffer): PatchFields {
  const patchPath = runPath(runId, 'fix.patch');
  writeWhole(patchPath, patch);
  const text = patch.length <= MAX_INLINE_BYTES && isUtf8(patch) ? patch.toString() : undefined;
  const fits =
    text && jsonBytes(text) <= MAX_INLINE_BYTES && printable(text) === text.replaceAll('\r\n', '\n');
  return { editedMachineId, ...(fits && { patch: text }), patchPath, patchUri: runLink(runId, 'patch').uri };
}

/** The edits that a run verified, or that its kept machine left. No run has both. */
export function readPatchOf(runId: string): Buffer | undefined {
  const name = listFolder(runPath(runId)).find((file) => file.endsWith('.patch'));
  return name === undefined ? undefined : readFileSync(runPath(runId, name));
}
