import type { Readiness } from '../backend.js';

/** A cluster in `~/.kube/config` alone is no invitation to start pods there. */
export function readiness(isChosen: boolean): Readiness {
  return isChosen || process.env.KUBECONFIG
    ? undefined
    : { state: 'not-set-up', detail: 'Set KUBECONFIG, or run `twin doctor --backend kubernetes`.' };
}
