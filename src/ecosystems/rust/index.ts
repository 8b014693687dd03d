import type { Ecosystem } from '../ecosystem.js';
import { output } from './output/index.js';

export const rustEcosystem: Ecosystem = {
  name: 'rust',
  title: 'Rust',
  programs: ['cargo', 'rustc', 'rustup', 'clippy'],
  extensions: ['rs'],
  variables: {
    recorded: ['RUST_BACKTRACE'],
    harmless: ['RUST_BACKTRACE'],
    locations: ['CARGO_HOME', 'RUSTUP_HOME'],
    offline: { RUSTUP_AUTO_INSTALL: '0' },
  },
  files: {
    install: [/Cargo\.(?:toml|lock)|\.cargo\/config(?:\.toml)?/],
    markers: ['CACHEDIR.TAG'],
    projectName: ['Cargo.toml', /^name\s*=\s*["']([^"'\n]+)/m],
  },
  output,
  runtime: { name: 'rustc', spelling: /^(?:rustc?|toolchain|msrv)$/, lineParts: 2 },
  probe: async (host) => (await import('./probe.js')).probe(host),
  toolchains: async () => (await import('./toolchains.js')).providers,
  registry: async () => (await import('./registry.js')).registry,
  plan: async (input) => (await import('./plan.js')).plan(input),
  testing: async () => (await import('./testing.js')).testing,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
  publishedVersions: async (name, registries) =>
    (await import('./defaults.js')).publishedVersions(name, registries),
};
