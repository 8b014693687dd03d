import { setTimeout as sleep } from 'node:timers/promises';
import type { Container, ContainerCreateOptions, ContainerInfo } from 'dockerode';
import { hasErrorCode } from '../../support/errors.js';
import type { Limits } from '../limits.js';
import type { GuestPipe } from '../remote/guest-pipe.js';
import { type Engine, ifMissing } from './engine.js';

/** Every container of twin's has `machine`. Those that users see have the others too. */
export const labels = {
  machine: 'twin.machine',
  owner: 'twin.owner',
  run: 'twin.run',
  state: 'twin.state',
  /** The keys of the layers beneath it. */
  layers: 'twin.layers',
} as const;

const abandonedSeconds = 3600;
// Podman copies its own proxy settings, passwords included, into containers that do not set them.
const noProxy = ['http_proxy', 'https_proxy', 'ftp_proxy'].flatMap((name) => [
  `${name}=`,
  `${name.toUpperCase()}=`,
]);

interface ContainerPlan {
  id: string;
  image: string;
  /** Shell text. The shell stays as the first process, where it collects orphans. */
  script: string;
  labels?: Record<string, string>;
  limits?: Limits;
  capabilities?: string[];
  /** For an engine that cannot give containers its own default limits. */
  modestUlimits?: boolean;
}

export const containerName = (id: string): string => `twin-${id}`;

/** Starts a container that ends, and is removed, when the script does. */
export async function startContainer(engine: Engine, plan: ContainerPlan): Promise<GuestPipe> {
  const name = containerName(plan.id);
  let pipe: GuestPipe | undefined;
  try {
    await createContainer(engine, plan);
    pipe = await engine.pipeTo(`/containers/${name}/attach?stream=1&stdin=1&stdout=1&stderr=1`);
    await engine.ask('start a container', (abortSignal) =>
      engine.docker.getContainer(name).start({ abortSignal }),
    );
    return pipe;
  } catch (error) {
    pipe?.destroy();
    if (!hasErrorCode(error, 'no-engine')) await removeContainer(engine, plan.id).catch(() => {});
    throw error;
  }
}

export function createContainer(engine: Engine, plan: ContainerPlan): Promise<Container> {
  const settings = { _query: { name: containerName(plan.id) }, _body: settingsFor(plan) };
  return engine.ask('create a container', (abortSignal) =>
    engine.docker.createContainer({ ...settings, abortSignal }),
  );
}

/** Resolves once the engine no longer knows the container. */
export async function removeContainer(engine: Engine, id: string): Promise<void> {
  const container = engine.docker.getContainer(containerName(id));
  for (const giveUpAt = Date.now() + 120_000; ; await sleep(100)) {
    try {
      await engine
        .ask('remove a container', (abortSignal) => container.remove({ force: true, v: true, abortSignal }))
        .catch(ifMissing);
      return;
    } catch (error) {
      // The engine refuses while it is removing the container itself.
      if (!hasErrorCode(error, 'engine-409', 'engine-500') || Date.now() > giveUpAt) throw error;
    }
  }
}

/** Those of all users. On the way, it removes what a killed twin created and never started. */
export async function listContainers(engine: Engine): Promise<ContainerInfo[]> {
  const filters = { label: [labels.machine] };
  const all = await engine.ask('list its containers', (abortSignal) =>
    engine.docker.listContainers({ all: true, filters, abortSignal }),
  );
  // A container that a user started from one of twin's images inherits the labels.
  const own = all.filter(({ Names, Labels }) =>
    Names.includes(`/${containerName(Labels[labels.machine] ?? '')}`),
  );
  const abandoned = own.filter(
    ({ State, Created }) => State !== 'running' && Date.now() / 1000 - Created > abandonedSeconds,
  );
  await Promise.allSettled(
    abandoned.map(({ Labels }) => removeContainer(engine, Labels[labels.machine] ?? '')),
  );
  return own.filter((container) => !abandoned.includes(container));
}

function settingsFor({ id, image, script, limits, ...plan }: ContainerPlan): ContainerCreateOptions {
  const modest = ['nofile', 'nproc'].map((Name) => ({ Name, Soft: 4096, Hard: 4096 }));
  return {
    Image: image,
    Entrypoint: ['/bin/sh', '-c'],
    Cmd: [script],
    User: '0:0',
    WorkingDir: '/',
    Hostname: 'twin',
    Env: [...noProxy, 'NODE_OPTIONS='],
    Labels: { [labels.owner]: '', [labels.layers]: '', ...plan.labels, [labels.machine]: id },
    // When twin goes, even by `kill -9`, the input ends, and with it the agent.
    OpenStdin: true,
    StdinOnce: true,
    AttachStdin: true,
    StopSignal: 'SIGKILL',
    // With this too, Docker starts a container sooner. Its loopback is still there.
    NetworkDisabled: true,
    Healthcheck: { Test: ['NONE'] },
    HostConfig: {
      AutoRemove: true,
      NetworkMode: 'none',
      IpcMode: 'private',
      CapDrop: ['ALL'],
      CapAdd: plan.capabilities,
      SecurityOpt: ['no-new-privileges'],
      // The agent answers name lookups on port 53.
      Sysctls: { 'net.ipv4.ip_unprivileged_port_start': '0' },
      // The stream carries source and `--env` values.
      LogConfig: { Type: 'none', Config: {} },
      Ulimits: [{ Name: 'core', Soft: 0, Hard: 0 }, ...(plan.modestUlimits ? modest : [])],
      ...(limits && {
        Memory: limits.memoryBytes,
        MemorySwap: limits.memoryBytes,
        PidsLimit: limits.processes,
        ShmSize: Math.floor(limits.memoryBytes / 8),
      }),
    },
  };
}
