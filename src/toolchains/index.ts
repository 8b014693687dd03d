import { condaProvider } from './conda/index.js';
import type { ToolchainProvider } from './toolchain.js';

const providers: ToolchainProvider[] = [condaProvider];

export function providerOf(name: string): ToolchainProvider | undefined {
  return providers.find((provider) => provider.names.includes(name));
}
