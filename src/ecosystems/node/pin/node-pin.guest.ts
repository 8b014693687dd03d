// Runs in the install folder, after the package manager: makes the installed versions the capsule's.
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../../support/errors.js';
import { BerryTree } from './berry-tree.js';
import { Chooser } from './chooser.js';
import type { PinJob } from './job.js';
import { ModulesTree } from './modules-tree.js';
import { Registry } from './registry.js';
import { settle } from './settle.js';

const [, , jobFile = ''] = process.argv;
const job: PinJob = JSON.parse(readFileSync(jobFile, 'utf8'));
const registry = new Registry(job.registries, job.before !== null);
const tree =
  job.managerKind === 'berry' ? new BerryTree(dirname(jobFile)) : new ModulesTree(registry, job.builds);

settle({ job, tree, registry, chooser: new Chooser(job, registry), extraLinks: [] }).catch((error) => {
  console.error(`twin could not pin the packages: ${messageOf(error)}`);
  process.exit(1);
});
