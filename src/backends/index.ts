import { usageError } from '../support/errors.js';
import type { Backend, Readiness } from './backend.js';

// Loaded on use, so that nobody pays for a client library that they do not need.
const loaders: Record<string, () => Promise<Backend>> = {
  local: async () => (await import('./local/index.js')).createLocalBackend(),
  docker: async () => (await import('./docker/index.js')).createDockerBackend(),
  kubernetes: async () => (await import('./kubernetes/index.js')).createKubernetesBackend(),
  solari: async () => (await import('./solari/index.js')).createSolariBackend(),
};

const readinesses: Record<string, () => Promise<{ readiness(isChosen: boolean): Readiness }>> = {
  local: () => import('./local/readiness.js'),
  docker: () => import('./docker/readiness.js'),
  kubernetes: () => import('./kubernetes/readiness.js'),
  solari: () => import('./solari/readiness.js'),
};

export const backendNames = Object.keys(loaders);

export function defaultBackendName(): string {
  return process.env.TWIN_BACKEND || (process.platform === 'linux' ? 'local' : 'docker');
}

export async function openBackend(name: string = defaultBackendName()): Promise<Backend> {
  const load = Object.hasOwn(loaders, name) ? loaders[name] : undefined;
  if (!load)
    throw usageError(`there is no backend named "${name}"`, `Use one of: ${backendNames.join(', ')}.`);
  return load();
}

export async function readinessOf(name: string, isChosen: boolean): Promise<Readiness> {
  return (await readinesses[name]?.())?.readiness(isChosen);
}
