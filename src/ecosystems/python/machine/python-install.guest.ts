import { readFileSync } from 'node:fs';
import { TwinError } from '../../../support/errors.js';
import { Installer } from './installer.js';
import type { Job } from './job.js';
import { pin } from './pin.js';
import { resolve } from './resolve.js';

const { indexes, task }: Job = JSON.parse(readFileSync(process.argv[2] ?? '', 'utf8'));
try {
  if (task.kind === 'pin') pin(task, new Installer(indexes));
  else resolve(task, new Installer(indexes));
} catch (error) {
  if (!(error instanceof TwinError)) throw error;
  console.error(error.message);
  process.exitCode = 1;
}
