import type { Ecosystem } from '../ecosystem.js';

export const goEcosystem: Ecosystem = {
  name: 'go',
  runtime: { name: 'go', spelling: /^go(?:lang)?$/, lineParts: 2 },
  probe: async (host) => (await import('./probe.js')).probe(host),
  plan: async (input) => (await import('./plan.js')).plan(input),
  testing: async () => (await import('./testing.js')).testing,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
  publishedVersions: async (name, registries) =>
    (await import('./defaults.js')).publishedVersions(name, registries),
};
