import type { Ecosystem } from '../ecosystem.js';

export const pythonEcosystem: Ecosystem = {
  name: 'python',
  probe: async (host) => (await import('./probe/probe.js')).probe(host),
  plan: async (input) => (await import('./plan.js')).plan(input),
  libraries: async () => (await import('./library.js')).libraries,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
  async publishedVersions(name, registries) {
    const { indexFiles, releasesAmong } = await import('../../support/python-index.js');
    return releasesAmong(await indexFiles(name, { registries }));
  },
};
