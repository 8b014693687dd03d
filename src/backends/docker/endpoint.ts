import { existsSync, readFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, TwinError } from '../../support/errors.js';
import { sha256 } from '../../support/hash.js';

type Env = Record<string, string | undefined>;

export interface Endpoint {
  /** As `DOCKER_HOST` spells it. */
  address: string;
  /** The folder with `ca.pem`, `cert.pem` and `key.pem`, each of which may be missing. */
  tls?: { folder: string; verify: boolean };
}

/** The engine that the `docker` command would use, or else Podman's. Null when there is no sign of either. */
export function findEndpoint(env: Env = process.env, sockets = usualSockets(env)): Endpoint | null {
  const settings = env.DOCKER_CONFIG || join(homedir(), '.docker');
  if (env.DOCKER_HOST) {
    const verify = Boolean(env.DOCKER_TLS_VERIFY);
    const tls = verify || env.DOCKER_TLS ? { folder: env.DOCKER_CERT_PATH || settings, verify } : undefined;
    return { address: env.DOCKER_HOST, tls };
  }
  const context =
    env.DOCKER_CONTEXT ||
    readSettings<{ currentContext?: string }>(join(settings, 'config.json'))?.currentContext;
  if (context && context !== 'default') return contextEndpoint(settings, context);
  const socket = sockets.find((path) => existsSync(path));
  return socket ? { address: `${socket.startsWith('//') ? 'npipe' : 'unix'}://${socket}` } : null;
}

/** Whether there is an engine to try, or a setting for one that needs mending. */
export function hasEngineSettings(): boolean {
  try {
    return findEndpoint() !== null;
  } catch {
    return true;
  }
}

function contextEndpoint(settings: string, name: string): Endpoint {
  type Context = { Endpoints?: { docker?: { Host?: string; SkipTLSVerify?: boolean } } };
  const id = sha256(name);
  const docker = readSettings<Context>(join(settings, 'contexts/meta', id, 'meta.json'))?.Endpoints?.docker;
  if (!docker?.Host) {
    throw new TwinError('no-engine', `there is no Docker context named "${name}"`, {
      hint: 'Choose one of `docker context ls`, or set DOCKER_HOST.',
    });
  }
  const folder = join(settings, 'contexts/tls', id, 'docker');
  const usesTls = existsSync(folder) || docker.SkipTLSVerify;
  return { address: docker.Host, tls: usesTls ? { folder, verify: !docker.SkipTLSVerify } : undefined };
}

function usualSockets(env: Env): string[] {
  if (process.platform === 'win32') return ['//./pipe/docker_engine', '//./pipe/podman-machine-default'];
  const userFolders = env.XDG_RUNTIME_DIR ? [env.XDG_RUNTIME_DIR] : [];
  return [
    '/var/run/docker.sock',
    join(homedir(), '.docker/run/docker.sock'),
    ...userFolders.flatMap((folder) => [join(folder, 'docker.sock'), join(folder, 'podman/podman.sock')]),
    '/run/podman/podman.sock',
    join(tmpdir(), 'podman/podman-machine-default-api.sock'),
  ];
}

function readSettings<T>(path: string): T | null {
  if (!existsSync(path)) return null;
  try {
    return JSON.parse(readFileSync(path, 'utf8').trim() || 'null');
  } catch (cause) {
    throw new TwinError('no-engine', `${path} cannot be read: ${messageOf(cause)}`, {
      hint: 'Mend it, or set DOCKER_HOST.',
      cause,
    });
  }
}
