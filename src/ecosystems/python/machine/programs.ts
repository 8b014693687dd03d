import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TwinError } from '../../../support/errors.js';
import { NOTE_MARKER } from '../../ecosystem.js';
import { type Distribution, inventoryCall, parseInventory } from '../inventory.js';
import { places } from '../places.js';
import type { Requirement, Versions } from '../requirement.js';

export interface Outcome {
  ok: boolean;
  output: string;
}

/** The environment may have no pip, but the interpreter under it does. */
const MARKER_SCRIPT = `
import json, sys, sysconfig
sys.path.insert(0, sysconfig.get_path('purelib', vars={'base': sys.base_prefix}))
from pip._vendor.packaging.markers import Marker
print(json.dumps([Marker(text).evaluate({'extra': sys.argv[2]}) for text in json.load(open(sys.argv[1]))]))
`;

export function run(program: string, args: string[], env: Record<string, string> = {}): Outcome {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd: places.scratch,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: 256 * 2 ** 20,
  });
  if (error) throw error;
  return { ok: status === 0, output: stdout + stderr };
}

export function outputOf({ ok, output }: Outcome, failure: string): string {
  if (ok) return output;
  throw new TwinError('python-install', `${output.trim()}\n${failure}`);
}

export function note(text: string): void {
  console.log(`${NOTE_MARKER}${text}`);
}

export function workFolder(): string {
  return mkdtempSync(join(places.scratch, 'work-'));
}

export function workFile(lines: string[]): string {
  const path = join(workFolder(), 'list.txt');
  writeFileSync(path, `${lines.join('\n')}\n`);
  return path;
}

/** The environment's distributions, after those in the folder `ahead`. */
export function distributions(ahead = ''): Distribution[] {
  const { output } = run(places.python, inventoryCall.args, { ...inventoryCall.env, PYTHONPATH: ahead });
  const inventory = parseInventory(output);
  if (inventory) return inventory.distributions;
  throw new TwinError('python-install', `${output}\nThe installed packages could not be listed.`);
}

export function installedVersions(): Versions {
  return new Map(distributions().map(({ name, version }) => [name, version]));
}

/** The requirements whose markers hold on this machine. */
export function applicable(requirements: Requirement[], extra = ''): Requirement[] {
  const markers = [...new Set(requirements.flatMap(({ marker }) => marker ?? []))];
  if (markers.length === 0) return requirements;
  const args = ['-I', '-W', 'ignore', '-c', MARKER_SCRIPT, workFile([JSON.stringify(markers)]), extra];
  const holds: boolean[] = JSON.parse(
    outputOf(run(places.python, args), 'An environment marker is not valid.'),
  );
  return requirements.filter(({ marker }) => !marker || holds[markers.indexOf(marker)]);
}
