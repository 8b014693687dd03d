import { hasErrorCode } from '../../support/errors.js';
import { shellCommand } from '../../support/shell.js';
import type { AttachedMachine, Backend, ForkSpec, Machine, MachineInfo, NetworkPolicy } from '../backend.js';
import { newMachineId, notRunning, type Sandbox, startMachine } from '../guest/machine.js';
import { attachCommand } from '../guest/runtime.js';
import { bootCommand, keepInTouch } from '../remote/boot.js';
import { endLeftovers } from '../remote/changes.js';
import { type Kit, kitFor } from '../remote/kit.js';
import { ownerIds } from '../remote/owner.js';
import { remembered } from '../remote/remembered.js';
import { capabilitiesFor } from '../remote/second-user.js';
import { layerMissing } from '../remote/supply-archive.js';
import { type Base, describeBase } from './base.js';
import { containerName, labels, listContainers, removeContainer, startContainer } from './containers.js';
import { Engine } from './engine.js';
import { keysIn } from './images.js';
import { ImageLayers } from './layers.js';

/** Machines are containers on a Docker or Podman engine, which may be on another computer. Layers are images. */
export function createDockerBackend(): Backend {
  const engine = remembered(async () => new Engine());
  const layers = remembered(async () => new ImageLayers(await engine()));
  const base = remembered(async () => describeBase(await engine()));
  const kit = remembered(async () => kitFor((await base()).survey, { isContainer: true }));
  return {
    name: 'docker',
    system: async () => (await base()).system,
    fork: async (spec) =>
      fork({ engine: await engine(), layers: await layers(), base: await base(), kit: await kit() }, spec),
    findLayer: async (key) => (await layers()).find(key),
    listLayers: async () => (await layers()).list(),
    removeLayer: async (key) => (await layers()).remove(key),
    list: async () => list(await engine()),
    attach: async (id, serve) => attach(await engine(), id, serve),
    stop: async (id) => removeContainer(await engine(), id),
  };
}

interface Parts {
  engine: Engine;
  layers: ImageLayers;
  base: Base;
  kit: Kit;
}

async function fork({ engine, layers, base, kit }: Parts, spec: ForkSpec): Promise<Machine> {
  const script = `${shellCommand(bootCommand(spec))}; exit`;
  const image = await layers.stack(base.image, kit, spec.layers, spec.signal);
  spec.signal?.throwIfAborted();
  const id = newMachineId();
  const pipe = await startContainer(engine, {
    id,
    image: image.id,
    script,
    limits: base.limits,
    capabilities: capabilitiesFor(spec),
    modestUlimits: base.modestUlimits,
    labels: {
      [labels.owner]: ownerIds().own,
      [labels.run]: spec.runId,
      [labels.state]: spec.purpose === 'keep' ? 'kept' : 'running',
      [labels.layers]: keysIn(image).join(' '),
    },
  }).catch((error) => {
    throw hasErrorCode(error, 'engine-404') ? layerMissing(`the image ${image.id}`) : error;
  });
  const connection = pipe.connect(id, { serve: spec.network });
  const sandbox: Sandbox = {
    async commit(key, record) {
      await endLeftovers(connection);
      await layers.commit(id, image, key, record);
    },
    keep: async () => {},
    // With the engine out of reach, the container still ends by itself, when its input does.
    destroy: () => removeContainer(engine, id).catch(() => {}),
  };
  keepInTouch(connection);
  return startMachine(connection, sandbox, spec);
}

async function list(engine: Engine): Promise<MachineInfo[]> {
  const owners = ownerIds().all;
  return (await listContainers(engine))
    .filter(({ State, Labels }) => State === 'running' && owners.includes(Labels[labels.owner] ?? ''))
    .map(({ Labels }) => ({
      id: Labels[labels.machine] ?? '',
      runId: Labels[labels.run] ?? '',
      state: Labels[labels.state] === 'kept' ? 'kept' : 'running',
    }));
}

async function attach(
  engine: Engine,
  id: string,
  serve: NetworkPolicy | undefined,
): Promise<AttachedMachine> {
  const command = { Cmd: attachCommand, AttachStdin: true, AttachStdout: true, AttachStderr: true };
  const exec = await engine
    .ask('enter a container', () => engine.docker.getContainer(containerName(id)).exec(command))
    .catch((error) => {
      throw hasErrorCode(error, 'engine-404', 'engine-409') ? notRunning(id) : error;
    });
  const pipe = await engine.pipeTo(`/exec/${exec.id}/start`, { Detach: false, Tty: false });
  const connection = await pipe.attach(id, serve);
  keepInTouch(connection);
  return connection;
}
