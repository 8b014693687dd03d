import type { Ecosystem } from '../ecosystem.js';
import { withKnownVersions } from './known-version.js';
import { output } from './output/index.js';
import { seeds } from './seeds.js';

/** Node and Bun. */
export const nodeEcosystem: Ecosystem = {
  name: 'node',
  title: 'Node',
  programs: [
    'node',
    'nodejs',
    'npm',
    'npx',
    'pnpm',
    'pnpx',
    'yarn',
    'bun',
    'bunx',
    'jest',
    'vitest',
    'mocha',
    'ava',
    'chai',
    'eslint',
  ],
  launchers: ['npx', 'cross-env', 'c8', 'nyc'],
  extensions: ['js', 'cjs', 'mjs', 'jsx', 'ts', 'cts', 'mts', 'tsx', 'vue', 'svelte'],
  choices: { runtimes: ['bun'], tools: ['npm', 'pnpm', 'yarn'] },
  variables: {
    recorded: ['NODE_ENV', 'NODE_OPTIONS'],
    locations: ['PNPM_HOME'],
    noise: /^NVM_\w+$/,
    ofScripts: /^(?:npm_\w*|INIT_CWD)$/i,
    offline: {
      COREPACK_ENABLE_NETWORK: '0',
      COREPACK_ENABLE_AUTO_PIN: '0',
      npm_config_update_notifier: 'false',
    },
  },
  files: {
    install: [
      /package\.json|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?/,
      /\.npmrc|\.yarnrc(?:\.yml)?|bunfig\.toml|pnpm-workspace\.yaml|\.?pnpmfile\.[cm]?js/,
      /\.yarn\/(?:releases|plugins\/@yarnpkg)\/[^/]+\.[cm]?js/,
    ],
    installed: ['node_modules'],
    generated: ['.pnpm-store', '.nyc_output'],
    vendored: /(?:^|\/)\.(?:yarn(?:\/|$)|pnp\.)/,
    installedProgram: /(?:^|\/)node_modules\/\.bin\//,
    projectName: ['package.json', /^(?:\{|\t| {1,4})"name"\s*:\s*"([^"\n]+)"/m],
    logins: {
      file: /^\.(npmrc|yarnrc(\.yml)?)$/,
      line: /(?:_auth|_authToken|_password|npmAuthToken|npmAuthIdent)["']?[\s=:]+(?![\s=:]|["']?\$\{)\S/,
    },
  },
  // A machine has the package manager itself.
  translate([program, ...args], isReporterPath) {
    const [first = '', ...rest] = args;
    if (program === 'nodejs') return ['node', ...args];
    if (program === 'corepack' && /^(np[mx]|pnp[mx]|yarn)(@|$)/.test(first))
      return [first.replace(/@.*/, ''), ...rest];
    const manager = /\/(npm|npx|pnpm|yarn)(-cli)?\.c?js$/.exec(first)?.[1];
    return program === 'node' && manager && isReporterPath(first) ? [manager, ...rest] : undefined;
  },
  output,
  seeds,
  runtime: {
    name: 'node',
    spelling: /^node(?:js)?$/,
    lineParts: 1,
    // Odd lines are short-lived.
    isLasting: (line) => Number(line) % 2 === 0,
    sharesInstall: true,
  },
  probe: async (host) => (await import('./probe.js')).probe(withKnownVersions(host)),
  toolchains: async () => (await import('./toolchains/index.js')).providers,
  registry: async () => (await import('./registry/index.js')).registry,
  plan: async (input) => (await import('./plan.js')).plan(input),
  libraries: async () => (await import('./library.js')).libraries,
  testing: async () => (await import('./testing.js')).testing,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
  publishedVersions: async (name, registries) =>
    (await import('./registry/download.js'))
      .npmVersions(name, { registries })
      .then((versions) => versions.filter((version) => !version.includes('-'))),
};
