import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { SuppliedLayer } from '../../backends/backend.js';
import { TwinError } from '../../support/errors.js';
import type { Toolchain, ToolchainContext, ToolchainProvider } from '../toolchain.js';
import { type CatalogueEntry, catalogue } from './catalogue.js';
import { hostVersions, supplyHostCopy } from './host-copy.js';
import { supplyCondaPackages } from './layer.js';
import { chooseRelease, isStable, listReleases, matchingRelease } from './releases.js';

const VERSION_OR_RANGE = /^[\w.+*^~<>=|, -]{1,64}$/;

interface Supply {
  version: string;
  layer: SuppliedLayer;
  cached: boolean;
  home: string;
  env?: Record<string, string>;
  notes: string[];
}

/** The toolchains that come from the host's own install, if that is exact, or else from conda-forge. */
export const condaProvider: ToolchainProvider = {
  names: [...catalogue.keys()],
  provide,
  onHost(name) {
    const { host, hostLine } = entryOf(name);
    return host ? hostVersions(host) : [hostLine?.() ?? []].flat();
  },
  versions: async (name, context) => (await listReleases(entryOf(name).package, context)).filter(isStable),
};

async function provide(name: string, wanted: string | null, context: ToolchainContext): Promise<Toolchain> {
  if (wanted !== null && !(VERSION_OR_RANGE.test(wanted) && /[\d*]/.test(wanted))) {
    throw new TwinError(
      'invalid-toolchain',
      `${JSON.stringify(wanted.slice(0, 80))} is no version of ${name}`,
      {
        hint: 'Capture the failure again.',
      },
    );
  }
  const entry = entryOf(name);
  const supply = (await fromHost(name, wanted, context)) ?? (await fromCondaForge(name, wanted, context));
  const compiler = entry.needsCompiler && !hasSystemCompiler(context) ? await supplyCompiler(context) : null;
  const layers = compiler ? [supply.layer, compiler.layer] : [supply.layer];
  return {
    version: supply.version,
    layers,
    path: [supply.home, ...(compiler ? [compiler.layer.guestPath] : [])].map((folder) => `${folder}/bin`),
    env: { ...entry.env?.(supply.home), ...supply.env },
    versionCommand: entry.versionCommand,
    cached: supply.cached && compiler?.cached !== false,
    notes: supply.notes,
  };
}

async function fromHost(
  name: string,
  version: string | null,
  context: ToolchainContext,
): Promise<Supply | null> {
  const { host } = entryOf(name);
  if (!host || version === null || !context.system.runsHostPrograms) return null;
  const copy = await supplyHostCopy(name, version, host);
  return copy && { ...copy, version, home: copy.layer.guestPath, notes: [] };
}

async function fromCondaForge(
  name: string,
  wanted: string | null,
  context: ToolchainContext,
): Promise<Supply> {
  const entry = entryOf(name);
  const release = await chooseRelease(entry.package, wanted, context);
  const specs = [`${entry.package}==${release}`, ...(entry.companions?.(release, context.system.arch) ?? [])];
  const { layer, cached } = await supplyCondaPackages(
    { name: `${name}-${release}`, specs, dependencies: entry.dependencies },
    context,
  );
  // Some builds add a fourth number that the program itself does not report.
  const version = release.split('.').slice(0, 3).join('.');
  const hasOwnHome = entry.home !== undefined && existsSync(join(layer.hostPath, entry.home, 'bin'));
  return {
    version,
    layer,
    cached,
    home: hasOwnHome ? `${layer.guestPath}/${entry.home}` : layer.guestPath,
    env: entry.condaEnv,
    notes: matchingRelease([release], wanted)
      ? []
      : [`${name} ${wanted} is not to be had from conda-forge; the nearest release, ${version}, was used.`],
  };
}

function hasSystemCompiler(context: ToolchainContext): boolean {
  return context.system.runsHostPrograms && existsSync('/usr/bin/cc');
}

function supplyCompiler(context: ToolchainContext): ReturnType<typeof supplyCondaPackages> {
  return supplyCondaPackages({ name: 'gcc', specs: ['gcc', 'gxx', 'binutils', 'make'] }, context);
}

function entryOf(name: string): CatalogueEntry {
  const entry = catalogue.get(name);
  if (!entry) throw new TwinError('invalid-toolchain', `twin cannot install ${JSON.stringify(name)}`);
  return entry;
}
