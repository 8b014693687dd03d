import { fetchFromRegistry } from '../../../support/network/fetch.js';
import { baseUrl } from '../../../support/network/registries.js';
import { askTool } from '../../../support/network/tool-registries.js';
import type { RegistrySettings } from '../../registry.js';
import { pythonLogins } from './logins.js';
import { PUBLIC_INDEX } from './public.js';
import { pythonIndexLinks } from './settings.js';

declare module '../../../support/network/registries.js' {
  interface Registries {
    /** The main index first. */
    python: string[];
  }
}

// `pip config` shows settings only, and the help shows the index that is in effect.
const PIP = {
  programs: ['pip', 'pip3'],
  args: ['install', '--help'],
  read: (output: string) => /Package Index \(default:? (\S+)\)/.exec(output)?.[1],
};

export const registry: RegistrySettings = {
  defaults: { python: [PUBLIC_INDEX] },
  companions: { [PUBLIC_INDEX]: 'https://files.pythonhosted.org/' },
  async configured(env) {
    const urls = (await pythonIndexLinks(env)).flatMap(({ link }) => baseUrl(link) ?? []);
    return { python: urls.length > 0 ? [...new Set(urls)] : [PUBLIC_INDEX] };
  },
  async askTool({ python: [index = '', ...extra] }, env) {
    const own = index === PUBLIC_INDEX ? await askTool(PIP, env) : null;
    return { python: [...new Set([own ?? index, ...extra])] };
  },
  logins: pythonLogins,
  missingPackage: /not found in the package registry|No matching distribution/,
  // uv and pip take an index that refuses them for one that lacks the package.
  async refuses(registries, signal) {
    const limits = { timeoutMs: 10_000, maxBytes: 8 * 1024 * 1024, registries, signal };
    const answers = await Promise.allSettled(
      registries.python.map((index) => fetchFromRegistry(`${index}pip/`, limits)),
    );
    return answers.some(
      (answer) => answer.status === 'fulfilled' && [401, 403].includes(answer.value.status),
    );
  },
};
