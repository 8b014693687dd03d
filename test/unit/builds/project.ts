import { publicRegistries } from '../../support/registries.js';

export const filesOf = (texts) => ({
  paths: Object.keys(texts),
  has: (path) => path in texts,
  read: async (path) => texts[path] ?? null,
});

/** A capsule as another program writes it, with every runtime of its host. */
export const capsuleOf = (command, { cwd = '.', ...rest } = {}) => ({
  createdAt: '2024-05-10T08:00:00Z',
  command: { argv: Array.isArray(command) ? command : command.split(' '), cwd },
  runtimes: { go: '1.22.12', rustc: '1.81.0', java: '21.0.10' },
  tools: {},
  resolved: {},
  ...rest,
});

export const planOf = (ecosystem, capsule, tree, { fix = {}, ...rest } = {}) =>
  ecosystem.plan({
    capsule,
    files: filesOf({ ...tree, ...fix }),
    capturedFiles: filesOf(tree),
    pin: true,
    arch: 'x64',
    registries: publicRegistries,
    ...rest,
  });

export const scriptsOf = (steps) => steps.map(({ script }) => script).join('\n');
