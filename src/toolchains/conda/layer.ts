import type { SuppliedLayer } from '../../backends/backend.js';
import { type CondaPackages, condaPrefix } from '../../support/conda/prefix.js';
import type { ToolchainContext } from '../toolchain.js';

/** conda-forge packages as a read-only layer. */
export async function supplyCondaPackages(
  packages: CondaPackages,
  context: ToolchainContext,
): Promise<{ layer: SuppliedLayer; cached: boolean }> {
  const { cached, ...prefix } = await condaPrefix(packages, context);
  return { layer: { kind: 'supplied', ...prefix }, cached };
}
