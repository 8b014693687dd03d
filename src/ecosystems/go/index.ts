import type { Ecosystem } from '../ecosystem.js';
import { output } from './output/index.js';
import { seeds } from './seeds.js';

export const goEcosystem: Ecosystem = {
  name: 'go',
  title: 'Go',
  programs: ['go', 'gofmt', 'golangci-lint'],
  extensions: ['go'],
  variables: {
    recorded: ['GOFLAGS', 'CGO_ENABLED'],
    locations: ['GOROOT', 'GOPATH'],
    offline: { GOPROXY: 'off' },
  },
  files: {
    install: [/go\.(?:mod|sum|work|work\.sum)/],
    projectName: ['go.mod', /^module\s+(\S+?)(?:\/v\d+)?\s*$/m],
  },
  output,
  seeds,
  runtime: { name: 'go', spelling: /^go(?:lang)?$/, lineParts: 2 },
  probe: async (host) => (await import('./probe.js')).probe(host),
  toolchains: async () => (await import('./toolchains.js')).providers,
  registry: async () => (await import('./registry.js')).registry,
  plan: async (input) => (await import('./plan.js')).plan(input),
  testing: async () => (await import('./testing.js')).testing,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
  publishedVersions: async (name, registries) =>
    (await import('./defaults.js')).publishedVersions(name, registries),
};
