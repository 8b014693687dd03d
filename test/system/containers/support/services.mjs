// Real engines and a real cluster for tests and benchmarks. They need root.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, createReadStream, openSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import Docker from 'dockerode';
import { execa } from 'execa';
import { clusterPrograms, imageFolder, images } from './downloads.mjs';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

/** `kind` is docker or podman. `env` leads twin to it. */
export async function startEngine(kind, folder) {
  const socketPath = join(folder, 'engine.sock');
  const service = isolate(folder, [here('engine.sh'), kind, folder]);
  const docker = new Docker({ socketPath, host: undefined, protocol: 'http' });
  const stop = async () => {
    // Their control groups are the host's, and would stay.
    const left = await docker.listContainers({ all: true }).catch(() => []);
    await Promise.allSettled(left.map(({ Id }) => docker.getContainer(Id).remove({ force: true })));
    await service.stop();
  };
  await service.orStop(async () => {
    const archives = await imageFolder();
    await service.until(() => docker.ping());
    for (const [name, image] of Object.entries(images)) {
      const [repo, tag] = image.split(':');
      await text(await docker.importImage(createReadStream(join(archives, `${name}.tar`)), { repo, tag }));
    }
  });
  return { docker, socketPath, stop, env: environment('docker', { DOCKER_HOST: `unix://${socketPath}` }) };
}

/** A cluster with twin's manifests applied. `env` leads twin to it, as the service account that they make. */
export async function startCluster(folder) {
  const [programs, archives] = await Promise.all([clusterPrograms(), imageFolder()]);
  const script = [here('cluster.sh'), folder, programs, join(archives, 'images.tar')];
  const service = isolate(folder, script, { ADMIN_TOKEN: randomBytes(16).toString('hex') });
  const inside = (argv, options) => execa('nsenter', [`--net=/proc/${service.pid}/ns/net`, ...argv], options);
  const admin = ['--kubeconfig', join(folder, 'node.kubeconfig'), '--cache-dir', join(folder, 'kubectl')];
  const kubectl = async (args, input) =>
    (await inside([join(programs, 'kubectl'), ...admin, ...args], { input })).stdout;
  // No controller enforces the network policy here. This rule closes the node, or one of its ports, to pods.
  const firewall = async (on, port) => {
    await inside(['iptables', '-F', 'INPUT']);
    const only = port ? ['-p', 'tcp', '--dport', port] : [];
    if (on) await inside(['iptables', '-A', 'INPUT', '-i', 'pods', ...only, '-j', 'REJECT']);
  };
  const token = await service.orStop(async () => {
    await service.until(() => kubectl(['wait', '--for=condition=Ready', 'node/node', '--timeout=60s']));
    await kubectl(['apply', '-k', here('../../../../deploy/kubernetes')]);
    await kubectl(['scale', '-n', 'twin', 'deployment/twin', '--replicas=0']);
    await service.until(() => kubectl(['get', '-n', 'twin-machines', 'serviceaccount/default']));
    await firewall(true);
    return kubectl(['create', 'token', '-n', 'twin', 'twin', '--duration=24h']);
  });
  const socketPath = join(folder, 'api.sock');
  const envFor = (port, user = { token }) => {
    const cluster = {
      server: `https://127.0.0.1:${port}`,
      'certificate-authority': join(folder, 'cert.pem'),
    };
    const context = { cluster: 'test', user: 'test', namespace: 'twin-machines' };
    const config = {
      'current-context': 'test',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user }],
      contexts: [{ name: 'test', context }],
    };
    const path = join(folder, `${randomBytes(4).toString('hex')}.kubeconfig`);
    writeFileSync(path, JSON.stringify(config));
    return environment('kubernetes', { KUBECONFIG: path, TWIN_NAMESPACE: '' });
  };
  const door = await relayTo(socketPath);
  const stop = async () => {
    door.cut();
    await kubectl(['delete', 'pods', '-A', '--all', '--grace-period=1', '--timeout=20s']).catch(() => {});
    await service.stop();
  };
  return {
    kubectl,
    inside,
    firewall,
    socketPath,
    folder,
    envFor,
    env: envFor(door.port),
    port: door.port,
    stop,
  };
}

/** A port on loopback that leads to a socket, until it is cut. */
export async function relayTo(socketPath, listen = createServer) {
  const sockets = new Set();
  const server = listen((near) => {
    const far = connect(socketPath);
    for (const socket of [near.setNoDelay(), far]) {
      sockets.add(socket);
      socket.on('error', () => [near, far].map((side) => side.destroy()));
      socket.on('close', () => sockets.delete(socket));
    }
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  };
  return { port: server.address().port, cut };
}

function environment(backend, variables) {
  return { TWIN_BACKEND: backend, TWIN_IMAGE: images.full, TWIN_NODE_SOURCE: 'npm', ...variables };
}

/**
 * Runs a script with its own processes, mounts and network, so that it reaches nothing outside, and so that
 * killing one process ends all of it. It also ends when this process does.
 */
function isolate(folder, argv, env = {}) {
  const logPath = join(folder, 'log');
  const log = openSync(logPath, 'a');
  const namespaces = ['--net', '--mount', '--pid', '--fork', '--mount-proc', '--kill-child'];
  const child = spawn('setpriv', ['--pdeathsig', 'KILL', 'unshare', ...namespaces, ...argv], {
    env: { PATH: '/usr/sbin:/usr/bin:/sbin:/bin', HOME: folder, ...env },
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  return {
    pid: child.pid,
    stop,
    async until(check) {
      for (const giveUpAt = Date.now() + 600_000; ; await sleep(1000)) {
        try {
          return await check();
        } catch (error) {
          if (child.exitCode !== null || Date.now() > giveUpAt) throw error;
        }
      }
    },
    orStop: (work) =>
      work().catch(async (cause) => {
        await stop();
        throw new Error(`${argv[0]} did not start:\n${readFileSync(logPath, 'utf8').slice(-6000)}`, {
          cause,
        });
      }),
  };
}
