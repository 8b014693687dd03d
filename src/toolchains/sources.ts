// The places that a toolchain can come from.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { cachedFolder } from '../support/cached-folder.js';
import { guestPaths } from '../support/guest-paths.js';
import { keyOf } from '../support/hash.js';
import { supplyCondaPackages } from './conda/layer.js';
import { bestRelease, chooseRelease, isStable, listReleases, sortedReleases } from './conda/releases.js';
import type { CondaBuild, Distribution, MakersBuild, Source } from './distribution.js';
import { type HostInstall, hostVersions, supplyHostCopy } from './host-copy.js';
import { chooseVersion } from './semver-choice.js';
import type { ToolchainContext } from './toolchain.js';

export function fromSystem(
  name: string,
  { versionCommand }: Distribution,
  context: ToolchainContext,
): Source {
  const versions = async (): Promise<string[]> => {
    const said = await context.askSystem(`{ ${versionCommand}; } 2>/dev/null`);
    // A packager's own version may come first, in brackets.
    return /\d+(?:\.\d+)+/.exec(said.replace(/\([^)]*\)/g, ''))?.slice(0, 1) ?? [];
  };
  return {
    title: "the machine's system",
    versions,
    choose: async () => (await versions())[0],
    // The variable puts the version into the key of every layer that is built with it.
    supply: async (version) => ({
      version,
      layers: [],
      homes: [],
      cached: true,
      env: { [`TWIN_${name.toUpperCase()}`]: version },
    }),
  };
}

export function fromHost(name: string, install: HostInstall): Source {
  const versions = async (): Promise<string[]> => sortedReleases(await hostVersions(install));
  return {
    title: 'this computer',
    versions,
    choose: async (wanted) => bestRelease(await versions(), wanted),
    async supply(version) {
      const { layer, cached } = await supplyHostCopy(name, version, install);
      return {
        version,
        cached,
        layers: [layer],
        homes: [layer.guestPath],
        ...install.adapt?.(layer, version),
      };
    },
  };
}

export function fromCondaForge(name: string, build: CondaBuild, context: ToolchainContext): Source {
  return {
    title: 'conda-forge',
    versions: async () => (await listReleases(build.package, context)).filter(isStable),
    choose: (wanted) => chooseRelease(build.package, wanted, context),
    async supply(release) {
      const specs = [
        `${build.package}==${release}`,
        ...(build.companions?.(release, context.system.arch) ?? []),
      ];
      const packages = { name: `${name}-${release}`, specs, dependencies: build.dependencies };
      const { layer, cached } = await supplyCondaPackages(packages, context);
      const hasOwnHome = build.home !== undefined && existsSync(join(layer.hostPath, build.home, 'bin'));
      const home = hasOwnHome ? `${layer.guestPath}/${build.home}` : layer.guestPath;
      const adapted = `${guestPaths.toolchains}/${packages.name}`;
      return {
        // Some builds add a fourth number that the program itself does not report.
        version: release.split('.').slice(0, 3).join('.'),
        ...{ cached, layers: [layer], env: build.env },
        homes: build.adapt ? [adapted, home] : [home],
        assemble: build.adapt && `mkdir -p ${adapted}/bin\n${build.adapt(home, `${adapted}/bin`)}`,
      };
    },
  };
}

export function fromMaker(name: string, build: MakersBuild, context: ToolchainContext): Source {
  const scope = [context.system.arch, build.scope(context)];
  return {
    title: build.title,
    versions: () => build.versions(context, null),
    choose: async (wanted) =>
      (await chooseVersion({ name, wanted, scope, versions: () => build.versions(context, wanted) })).version,
    async supply(version) {
      const { path, cached } = await cachedFolder(
        `${name}-${version}-${keyOf(scope).slice(0, 12)}`,
        (folder) => build.download(version, folder, context),
      );
      const guestPath = `${guestPaths.supplies}/${name}-${version}`;
      const home = build.unpack ? `${guestPaths.toolchains}/${name}-${version}` : guestPath;
      return {
        ...{ version, cached, homes: [home] },
        layers: [{ kind: 'supplied', key: basename(path), hostPath: path, guestPath }],
        assemble: build.unpack && `mkdir -p ${home}\n${build.unpack(guestPath, home)}`,
      };
    },
  };
}
