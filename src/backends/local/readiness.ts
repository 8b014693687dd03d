import type { Readiness } from '../backend.js';

export function readiness(isChosen: boolean): Readiness {
  return isChosen || process.platform === 'linux'
    ? undefined
    : { state: 'not-set-up', detail: 'It needs Linux. Use docker here.' };
}
