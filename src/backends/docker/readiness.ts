import type { Readiness } from '../backend.js';
import { hasEngineSettings } from './endpoint.js';

export function readiness(isChosen: boolean): Readiness {
  return isChosen || hasEngineSettings()
    ? undefined
    : { state: 'not-set-up', detail: 'Start Docker or Podman, or set DOCKER_HOST.' };
}
