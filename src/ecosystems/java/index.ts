import type { Ecosystem } from '../ecosystem.js';

export const javaEcosystem: Ecosystem = {
  name: 'java',
  runtime: { name: 'java', spelling: /^(?:java|jdk)$/, lineParts: 1 },
  probe: async (host) => (await import('./probe.js')).probe(host),
  plan: async (input) => (await import('./plan.js')).plan(input),
  testing: async () => (await import('./testing.js')).testing,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
};
