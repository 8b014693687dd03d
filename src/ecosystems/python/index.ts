import type { Ecosystem } from '../ecosystem.js';
import { output } from './output/index.js';
import { seeds } from './seeds.js';

export const pythonEcosystem: Ecosystem = {
  name: 'python',
  title: 'Python',
  programs: ['python', 'python3', 'pip', 'uv', 'poetry', 'tox', 'pytest', 'unittest'],
  extensions: ['py'],
  choices: { tools: ['uv', 'poetry', 'tox'] },
  variables: {
    recorded: ['PYTHONHASHSEED', 'PYTHONDONTWRITEBYTECODE', 'PYTHONIOENCODING', 'PYTHONUTF8'],
    harmless: ['PYTHONDONTWRITEBYTECODE'],
    locations: ['VIRTUAL_ENV', 'CONDA_PREFIX', 'PYTHONHOME'],
    noise: /^(?:VIRTUAL_ENV_\w+|CONDA_\w+|PYENV_\w+)$/,
    offline: { UV_OFFLINE: '1' },
  },
  files: {
    environmentPrograms: /(^|\/)(\.?(v|virtual)?env[\w.-]*|\.(tox|nox)\/[^/]+)\/(bin|Scripts)$/i,
    install: [
      /pyproject\.toml|setup\.(?:py|cfg)|(?:uv|poetry)\.lock|environment\.ya?ml/,
      /[\w.-]{0,99}(?:[Rr]equirements|constraints|reqs)[\w.-]{0,99}\.(?:txt|in|pip|lock)/,
      /(?:[Rr]equirements|constraints|reqs)\/(?:[\w.-]+\/)?[\w.-]+\.(?:txt|in|pip|lock)/,
    ],
    installed: ['.venv', 'venv'],
    generated: ['__pycache__', '*.egg-info', '.*_cache', '.tox', '.nox', 'site-packages'],
    markers: ['pyvenv.cfg', 'conda-meta'],
    projectName: ['pyproject.toml', /^name\s*=\s*["']([^"'\n]+)/m],
  },
  // The first option of Windows' launcher picks a version, which the machine already has.
  translate: ([program, ...rest]) =>
    program === 'py' ? ['python', ...rest.slice(/^-(\d|V:)/.test(rest[0] ?? '') ? 1 : 0)] : undefined,
  output,
  seeds,
  runtime: { name: 'python', spelling: /^py(?:thon3?)?$/, lineParts: 2 },
  async probe(host) {
    const signs = await (await import('./probe/signs.js')).signsOfPython(host);
    return signs && (await import('./probe/probe.js')).probe(host, signs);
  },
  toolchains: async () => (await import('./toolchains/index.js')).providers,
  registry: async () => (await import('./registry/index.js')).registry,
  plan: async (input) => (await import('./plan.js')).plan(input),
  libraries: async () => (await import('./library.js')).libraries,
  testing: async () => (await import('./testing.js')).testing,
  defaults: async (capsule, files) => (await import('./defaults.js')).defaults(capsule, files),
  async publishedVersions(name, registries) {
    const { indexFiles, releasesAmong } = await import('./registry/index-pages.js');
    return releasesAmong(await indexFiles(name, { registries }));
  },
};
