import type { Ecosystem } from '../ecosystem.js';
import { output } from './output/index.js';
import { EXTENSIONS } from './sources.js';

export const cEcosystem: Ecosystem = {
  name: 'c',
  title: 'C and C++',
  programs: ['cmake', 'ctest', 'meson', 'ninja', 'gcc', 'g++', 'clang', 'clang++', 'gtest', 'catch2'],
  extensions: EXTENSIONS,
  choices: { tools: ['gcc', 'clang', 'cmake', 'meson'] },
  compilers: ['gcc', 'clang'],
  files: {
    markers: ['CMakeCache.txt', 'meson-private'],
    projectName: ['CMakeLists.txt', /^\s*project\s*\(\s*([\w.-]+)/im],
  },
  output,
  probe: async (host) => (await import('./probe.js')).probe(host),
  toolchains: async () => (await import('./toolchains.js')).providers,
  plan: async (input) => (await import('./plan.js')).plan(input),
  testing: async () => (await import('./testing.js')).testing,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
};
