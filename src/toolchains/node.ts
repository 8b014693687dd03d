import { basename } from 'node:path';
import semver from 'semver';
import type { CachedFolder } from '../support/cached-folder.js';
import { guestPaths } from '../support/guest-paths.js';
import { hostNodeBuild, type NodeBuildContext, nodeBuild, nodeVersions } from '../support/node-build.js';
import { checkedRange, chooseVersion } from './semver-choice.js';
import type { Toolchain, ToolchainContext, ToolchainProvider } from './toolchain.js';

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
    return toolchain(version, await nodeBuild(version, buildContext(context)), notes);
  },
  onHost: () => [process.versions.node],
  versions: (_name, context) => nodeVersions(buildContext(context)),
};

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
