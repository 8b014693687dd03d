import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import semver from 'semver';
import type { CachedFolder } from '../../../support/cached-folder.js';
import { condaClient } from '../../../support/conda/client.js';
import { TwinError } from '../../../support/errors.js';
import { guestPaths } from '../../../support/guest-paths.js';
import { supplyCondaPackages } from '../../../toolchains/conda/layer.js';
import { checkedRange, chooseVersion } from '../../../toolchains/semver-choice.js';
import type { Toolchain, ToolchainContext, ToolchainProvider } from '../../../toolchains/toolchain.js';
import { hostNodeBuild, type NodeBuildContext, nodeBuild, nodeVersions } from './node-build.js';

const LIBATOMIC = 'libatomic.so.1';

export const nodeProvider: ToolchainProvider = {
  names: ['node'],
  async provide(name, wanted, context) {
    const { system } = context;
    const suitsHost =
      system.runsHostPrograms && semver.satisfies(process.versions.node, checkedRange(name, wanted));
    const own = suitsHost && (await hostNodeBuild());
    if (own) return toolchain(process.versions.node, own, []);
    const { version, notes } = await chooseVersion({
      name,
      wanted,
      scope: [
        system.arch,
        process.env.TWIN_NODE_SOURCE,
        process.env.NODEJS_ORG_MIRROR,
        context.registries.npm,
      ],
      versions: () => nodeVersions(buildContext(context)),
    });
    return withLibatomic(toolchain(version, await nodeBuild(version, buildContext(context)), notes), context);
  },
  onHost: async () => [process.versions.node],
  sources: async (_name, { system }) => [
    ...(system.runsHostPrograms ? [`this computer (${process.versions.node})`] : []),
    'official builds, or their repack on your npm registry',
  ],
  versions: (_name, context) => nodeVersions(buildContext(context)),
};

/** From 25, Node loads a library that a plain system lacks. */
async function withLibatomic(node: Toolchain, context: ToolchainContext): Promise<Toolchain> {
  if (semver.major(node.version) < 25) return node;
  const found = await context.askSystem(`ls /usr/lib*/${LIBATOMIC} /usr/lib/*/${LIBATOMIC} 2>/dev/null`);
  if (found.includes(LIBATOMIC)) return node;
  if (!condaClient())
    throw new TwinError(
      'toolchain-unavailable',
      `Node ${node.version} needs ${LIBATOMIC}, which machines lack`,
      {
        hint: 'Install libatomic1 (libatomic on Fedora) here or in the image, or install micromamba.',
      },
    );
  const { layer } = await supplyCondaPackages(
    { name: 'libgcc', specs: ['libgcc'], dependencies: false },
    context,
  );
  const folder = `${guestPaths.supplies}/libatomic`;
  const library = {
    ...layer,
    hostPath: realpathSync(join(layer.hostPath, 'lib', LIBATOMIC)),
    guestPath: `${folder}/${LIBATOMIC}`,
  };
  return { ...node, layers: [...node.layers, library], env: { LD_LIBRARY_PATH: folder } };
}

function buildContext({ system, registries, signal }: ToolchainContext): NodeBuildContext {
  return { arch: system.arch, registries, signal };
}

function toolchain(version: string, { path, cached }: CachedFolder, notes: string[]): Toolchain {
  return {
    version,
    layers: [{ kind: 'supplied', key: basename(path), hostPath: path, guestPath: guestPaths.projectNode }],
    path: [`${guestPaths.projectNode}/bin`],
    env: {},
    versionCommand: 'node --version',
    cached,
    notes,
  };
}
