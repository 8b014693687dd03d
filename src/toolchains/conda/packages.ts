import type { Toolchain, ToolchainContext } from '../toolchain.js';
import { supplyCondaPackages } from './layer.js';

export const PROJECT_PACKAGES = 'conda-forge packages';

/** The packages that a project names, where programs, compilers and pkg-config find them. */
export async function condaPackages(specs: string[], context: ToolchainContext): Promise<Toolchain> {
  const { layer, cached } = await supplyCondaPackages(
    { name: 'conda', specs: specs.toSorted(), isUntrusted: true },
    context,
  );
  const prefix = layer.guestPath;
  return {
    ...{ version: '', versionCommand: 'true', layers: [layer], cached, notes: [] },
    path: [`${prefix}/bin`],
    // No LD_LIBRARY_PATH: the system's own programs would load these libraries too.
    env: {
      CPATH: `${prefix}/include`,
      LIBRARY_PATH: `${prefix}/lib`,
      LD_RUN_PATH: `${prefix}/lib`,
      PKG_CONFIG_PATH: `${prefix}/lib/pkgconfig:${prefix}/share/pkgconfig`,
    },
  };
}
