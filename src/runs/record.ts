import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { hasErrorCode, TwinError, usageError } from '../support/errors.js';
import { statePath } from '../support/home.js';
import { listFolder, writeJson } from '../support/json-file.js';
import { isAlive, ownerSchema } from './owner.js';

export const RECORD_FORMAT = 1;
const RUN_ID = /^[0-9a-f]{8}$/;

const recordSchema = z.object({
  format: z.literal(RECORD_FORMAT),
  id: z.string(),
  /** Tells readers what shape `report` has, such as `replay` or `verify`. */
  kind: z.string(),
  status: z.enum(['queued', 'running', 'done', 'failed', 'cancelled', 'lost']),
  step: z.string(),
  owner: ownerSchema,
  startedAt: z.iso.datetime(),
  report: z.unknown().optional(),
  /** Why a `failed` run has no report. */
  error: z.string().optional(),
});

export type RunRecord = z.infer<typeof recordSchema>;

export function runPath(id: string, ...parts: string[]): string {
  return statePath('runs', id, ...parts);
}

export function isActive(record: RunRecord): boolean {
  return record.status === 'queued' || record.status === 'running';
}

export function writeRecord(record: RunRecord): void {
  writeJson(runPath(record.id, 'run.json'), record);
}

/** A run whose process ended without closing its record is `lost`. */
export async function readRecord(id: string): Promise<RunRecord> {
  const record = await readStored(id);
  if (!isActive(record) || isAlive(record.owner)) return record;
  // The owner may have finished between the read and the check.
  const latest = await readStored(id);
  return isActive(latest) ? { ...latest, status: 'lost' } : latest;
}

export function listRunIds(): string[] {
  return listFolder(statePath('runs')).filter((name) => RUN_ID.test(name));
}

export function findRunId(prefix: string): string {
  const matches = listRunIds().filter((id) => id.startsWith(prefix.toLowerCase()));
  const [id, ...others] = matches;
  if (id === undefined) throw unknownRun(prefix);
  if (others.length === 0) return id;
  throw usageError(
    `${matches.length} runs start with "${prefix}", such as ${matches.slice(0, 5).join(', ')}`,
    'Give more of the id.',
  );
}

async function readStored(id: string): Promise<RunRecord> {
  if (!RUN_ID.test(id)) throw unknownRun(id);
  try {
    return recordSchema.parse(JSON.parse(await readFile(runPath(id, 'run.json'), 'utf8')));
  } catch (cause) {
    if (hasErrorCode(cause, 'ENOENT')) throw unknownRun(id);
    throw new TwinError('unreadable-run', `the record of run ${id} is damaged or from a newer twin`, {
      hint: 'Upgrade twin, or start the run again.',
      cause,
    });
  }
}

function unknownRun(id: string): TwinError {
  return new TwinError('unknown-run', `there is no run "${id.slice(0, 40)}"`, {
    hint: "Use the run id from a report's first line. Old records expire.",
  });
}
