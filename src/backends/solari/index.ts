import { keyOf } from '../../support/hash.js';
import type { Backend, GuestSystem } from '../backend.js';
import { ArchiveLayers } from '../remote/archive-layers.js';
import { accountFrom } from './account.js';
import { endRun, fork } from './fork.js';
import { attach, shareTerminal } from './kept.js';
import { ask } from './rest.js';
import { killMachine, listSandboxes, sandboxSize, template } from './sandboxes.js';

const name = 'solari';
const description = 'Debian GNU/Linux 12';

const caveats = [
  'Solari does not enforce the network rules or keep attempts apart: twin does, with namespaces inside the sandbox and no system-call filter.',
];

/** Machines run in Solari's hosted sandboxes. Layers are kept on this computer, so the cache needs no key. */
export function createSolariBackend(env = process.env): Backend {
  const layers = new ArchiveLayers(name);
  return {
    name,
    isBilled: true,
    system: () => describeSystem(env),
    findLayer: async (key) => layers.find(key),
    listLayers: async () => layers.list(),
    removeLayer: async (key) => layers.remove(key),
    fork: async (spec) => fork(accountFrom(env), layers, spec),
    endRun,
    list: async () =>
      (await listSandboxes(accountFrom(env))).map(({ id, runId, state }) => ({ id, runId, state })),
    attach: async (id, serve) => attach(accountFrom(env), id, serve),
    shareTerminal: async (id, shared) => shareTerminal(accountFrom(env), id, shared),
    stop: async (id) => killMachine(accountFrom(env), id),
  };
}

/** Tries the key on a listing, which costs nothing. The guest is checked when a sandbox starts. */
async function describeSystem(env: NodeJS.ProcessEnv): Promise<GuestSystem> {
  const { cpu: cpus } = sandboxSize();
  await ask(accountFrom(env), { method: 'GET', suffix: '?limit=1' });
  const id = keyOf(name, template, description, 'x64');
  return { id, arch: 'x64', description, cpus, capacity: 1, runsHostPrograms: false, caveats };
}
