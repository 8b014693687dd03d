// What must outlive the remembered runs, a rebuilt cache and another timeout: that a tree has failed.
import { mkdirSync, rmSync, statSync } from 'node:fs';
import type { Reading } from '../../failure/index.js';
import { unlessDiskIsFull } from '../../support/disk-full.js';
import { keyOf } from '../../support/hash.js';
import { statePath } from '../../support/home.js';
import { listFolder, readJson, writeJson } from '../../support/json-file.js';
import type { Attempt } from '../../verdict/attempts.js';
import type { Lab } from '../lab.js';
import type { Scenario } from './scenario.js';

const FOLDER = 'relapses';
const MAX_AGE_MS = 7 * 24 * 60 * 60_000;

/** The last run in which this fixed tree showed the failure, under any seed or load. */
export function relapseOf(lab: Lab, scenario: Scenario): Attempt | null {
  return read<Attempt>(nameOf(lab, scenario));
}

export function recordRelapse(lab: Lab, scenario: Scenario, attempt: Attempt): void {
  write(nameOf(lab, scenario), attempt);
}

/** Whether any verdict saw this baseline's failure come and go, with or without a fix. */
export function wasUnsteady(lab: Lab, baseline: Scenario, failure: Reading): boolean {
  return read(keyOf(nameOf(lab, baseline), failure.signature)) !== null;
}

export function recordUnsteady(lab: Lab, baseline: Scenario, failure: Reading): void {
  write(keyOf(nameOf(lab, baseline), failure.signature), true);
}

function nameOf({ options, backend }: Lab, { environment, conditions }: Scenario): string {
  const { capsule, snapshot, replacement, skipsScripts } = environment.subject;
  const { seeds, load, timeoutMs, ...rest } = conditions;
  const installed = [
    capsule.runtimes,
    capsule.resolved,
    options.pin !== false,
    options.setup,
    options.conda,
    skipsScripts,
  ];
  return keyOf(backend.name, snapshot.tree.id, installed, replacement && environment.dependenciesId, rest);
}

function read<T>(name: string): T | null {
  const path = statePath(FOLDER, name);
  return isExpired(path) ? null : readJson<T>(path);
}

function write(name: string, value: unknown): void {
  for (const path of listFolder(statePath(FOLDER)).map((each) => statePath(FOLDER, each)))
    if (isExpired(path)) rmSync(path, { force: true });
  unlessDiskIsFull(() => {
    mkdirSync(statePath(FOLDER), { recursive: true, mode: 0o700 });
    writeJson(statePath(FOLDER, name), value);
  });
}

function isExpired(path: string): boolean {
  return Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > MAX_AGE_MS;
}
