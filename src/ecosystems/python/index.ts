import type { Ecosystem } from '../ecosystem.js';

export const pythonEcosystem: Ecosystem = {
  name: 'python',
  runtime: { name: 'python', spelling: /^py(?:thon3?)?$/, lineParts: 2 },
  async probe(host) {
    const signs = await (await import('./probe/signs.js')).signsOfPython(host);
    return signs && (await import('./probe/probe.js')).probe(host, signs);
  },
  plan: async (input) => (await import('./plan.js')).plan(input),
  libraries: async () => (await import('./library.js')).libraries,
  testing: async () => (await import('./testing.js')).testing,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
  async publishedVersions(name, registries) {
    const { indexFiles, releasesAmong } = await import('../../support/python-index.js');
    return releasesAmong(await indexFiles(name, { registries }));
  },
};
