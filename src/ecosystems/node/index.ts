import type { Ecosystem } from '../ecosystem.js';

/** Node and Bun. Each part loads on first use, so that a capture does not pay for planning. */
export const nodeEcosystem: Ecosystem = {
  name: 'node',
  runtime: { name: 'node', spelling: /^node(?:js)?$/, lineParts: 1 },
  probe: async (host) => (await import('./probe.js')).probe(host),
  plan: async (input) => (await import('./plan.js')).plan(input),
  libraries: async () => (await import('./library.js')).libraries,
  testing: async () => (await import('./testing.js')).testing,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
  publishedVersions: async (name, registries) =>
    (await import('../../support/npm/download.js'))
      .npmVersions(name, { registries })
      .then((versions) => versions.filter((version) => !version.includes('-'))),
};
