import { rmSync } from 'node:fs';
import { statePath } from '../support/home.js';
import { stopResident } from './resident.js';

/** What the next `--web` takes over from this one. The password is never stored. */
export interface WebRecord {
  token: string;
  port: number;
}

/** Beside the machine's folder, which a machine that another computer kept does not have. */
export function webRecordPath(id: string): string {
  return statePath('machines', `${id}.web`);
}

export async function stopWebTerminal(id: string): Promise<void> {
  await stopResident(webRecordPath(id));
  rmSync(webRecordPath(id), { force: true });
}
