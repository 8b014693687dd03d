import { nodeEcosystem } from '../../../src/ecosystems/node/index.js';
import { publicRegistries } from '../../support/registries.js';

/** A tree from paths to text, or to objects for JSON files. */
export function treeOf(files) {
  const textOf = (content) => (typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  return {
    paths: Object.keys(files),
    has: (path) => Object.hasOwn(files, path),
    isExecutable: (path) => path.endsWith('.sh'),
    read: async (path) => (Object.hasOwn(files, path) ? textOf(files[path]) : null),
  };
}

export const capsuleOf = ({ argv = ['npm', 'test'], cwd = '.', installed = {}, ...fields } = {}) => ({
  createdAt: '2021-06-01T00:00:00Z',
  command: { argv, cwd },
  runtimes: { node: '20.20.2' },
  tools: { npm: '10.9.2' },
  packageManagers: [],
  resolved: { node: installed },
  ...fields,
});

/** The plan for `files`, or for `fix` written over them. */
export function planFor(
  files,
  { fix, registry = publicRegistries.npm, pin = true, replacement, ...capsule } = {},
) {
  const capturedFiles = treeOf(files);
  return nodeEcosystem.plan({
    capsule: capsuleOf(capsule),
    files: fix ? treeOf({ ...files, ...fix }) : capturedFiles,
    capturedFiles,
    pin,
    replacement,
    arch: 'x64',
    registries: { ...publicRegistries, npm: registry },
  });
}

/** An npm lockfile for a manifest and versions by install path, such as `a/node_modules/b`. */
export const npmLock = (manifest, versions) => ({
  lockfileVersion: 3,
  packages: {
    '': manifest,
    ...Object.fromEntries(
      Object.entries(versions).map(([path, version]) => [`node_modules/${path}`, { version }]),
    ),
  },
});
