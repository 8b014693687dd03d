import { condaClient } from '../support/conda/client.js';
import { hasErrorCode, TwinError } from '../support/errors.js';
import { matchingRelease } from './conda/releases.js';
import type { Distribution, Source, Supply } from './distribution.js';
import { hostVersions } from './host-copy.js';
import { fromCondaForge, fromHost, fromMaker, fromSystem } from './sources.js';
import type { Toolchain, ToolchainContext, ToolchainProvider } from './toolchain.js';

const VERSION_OR_RANGE = /^[\w.+*^~<>=|, -]{1,64}$/;

/** A toolchain from what is at hand if that is exact, else from a download, else the nearest at hand. */
export function providerFor(name: string, distribution: Distribution): ToolchainProvider {
  return {
    names: [name],
    provide: (_name, wanted, context) => provide(name, distribution, wanted, context),
    onHost: async () => (distribution.host ? hostVersions(distribution.host) : []),
    async versions(_name, context) {
      const { near, far } = sourcesOf(name, distribution, context);
      return (far[0] ?? near[0])?.versions() ?? [];
    },
    async sources(_name, context) {
      const { near, far } = sourcesOf(name, distribution, context);
      const own = near.map(async ({ title, versions }) => {
        const found = await versions();
        return found.length > 0 ? `${title} (${found.join(', ')})` : [];
      });
      return [...(await Promise.all(own)).flat(), ...far.map(({ title }) => title)];
    },
  };
}

async function provide(
  name: string,
  distribution: Distribution,
  wanted: string | null,
  context: ToolchainContext,
): Promise<Toolchain> {
  if (wanted !== null && !(VERSION_OR_RANGE.test(wanted) && /[\d*]/.test(wanted)))
    throw new TwinError(
      'invalid-toolchain',
      `${JSON.stringify(wanted.slice(0, 80))} is no version of ${name}`,
      {
        hint: 'Capture the failure again.',
      },
    );
  const { supply, notes } = await findSupply(name, wanted, sourcesOf(name, distribution, context), context);
  const compiler = await distribution.alongside?.(context);
  const layers = compiler ? [...supply.layers, compiler.layer] : supply.layers;
  return {
    ...{ version: supply.version, layers, assemble: supply.assemble, notes },
    path: [...supply.homes, ...(compiler ? [compiler.layer.guestPath] : [])].map((folder) => `${folder}/bin`),
    env: { ...distribution.env?.(supply.homes[0] ?? ''), ...supply.env },
    versionCommand: distribution.versionCommand,
    cached: supply.cached && compiler?.cached !== false,
  };
}

function sourcesOf(
  name: string,
  distribution: Distribution,
  context: ToolchainContext,
): Record<'near' | 'far', Source[]> {
  const { mayBeInSystem, host, conda, maker } = distribution;
  const near = [
    mayBeInSystem && fromSystem(name, distribution, context),
    host && context.system.runsHostPrograms && fromHost(name, host),
  ];
  const far = [
    conda && condaClient() && fromCondaForge(name, conda, context),
    maker && fromMaker(name, maker, context),
  ];
  return { near: near.flatMap((each) => each || []), far: far.flatMap((each) => each || []) };
}

async function findSupply(
  name: string,
  wanted: string | null,
  { near, far }: Record<'near' | 'far', Source[]>,
  { signal }: ToolchainContext,
): Promise<{ supply: Supply; notes: string[] }> {
  for (const source of near) {
    const release = await source.choose(wanted);
    if (release && matchingRelease([release], wanted))
      return { supply: await source.supply(release), notes: [] };
  }
  const problems: TwinError[] = [];
  for (const source of [...far, ...near]) {
    try {
      const release = await source.choose(wanted);
      if (!release) continue;
      const supply = await source.supply(release);
      const why = problems[0] ? ` (${problems[0].message.slice(0, 200)})` : '';
      const note = `${name} ${wanted} is not to be had${why}; the nearest release, ${supply.version} from ${source.title}, was used.`;
      return { supply, notes: matchingRelease([release], wanted) ? [] : [note] };
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof TwinError) || hasErrorCode(error, 'checksum', 'disk-full', 'usage')) throw error;
      problems.push(error);
    }
  }
  throw (
    problems[0] ??
    new TwinError('toolchain-unavailable', `there is no ${name} on this computer that machines can use`, {
      hint: 'Install it, or install micromamba (https://mamba.readthedocs.io), which brings any version.',
    })
  );
}
