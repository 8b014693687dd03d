import { TwinError } from '../../support/errors.js';
import type { Registries } from '../../support/network/registries.js';

/** The lines of a registry's list of releases. None for a package that it does not know. */
export async function readRegistry(url: string, registries: Registries): Promise<string[]> {
  const { fetchFromRegistry } = await import('../../support/network/fetch.js');
  const response = await fetchFromRegistry(url, { registries });
  if (response.status === 404 || response.status === 410) return [];
  if (response.ok) return response.body.toString().split(/\r?\n/).filter(Boolean);
  throw new TwinError('network', `${url} answered with status ${response.status}`, {
    hint: 'Check your registry settings, then try again.',
  });
}
