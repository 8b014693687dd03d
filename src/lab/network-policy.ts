import type { NetworkPolicy } from '../backends/backend.js';
import type { RunOptions } from '../runs/options.js';
import { type Registries, registryUrls } from '../support/network/registries.js';

/** The configured registries and `--allow-host`, and public addresses where nothing private can leave. */
export function networkPolicy(
  { options, registries }: { options: RunOptions; registries: Registries },
  publicAddresses: boolean,
): NetworkPolicy {
  const policy = {
    publicAddresses,
    registries: registryUrls(registries),
    allowedHosts: options.allowHost ?? [],
  };
  // What a login can read is private, and any install script could send it away.
  return registries.auth ? { ...policy, publicAddresses: false, registryAuth: registries.auth } : policy;
}
