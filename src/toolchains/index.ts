import { condaProvider } from './conda/index.js';
import { nodeProvider } from './node.js';
import { nodeManagersProvider } from './node-managers.js';
import type { ToolchainProvider } from './toolchain.js';
import { uvProvider } from './uv.js';

const providers: ToolchainProvider[] = [nodeProvider, nodeManagersProvider, condaProvider, uvProvider];

export function providerOf(name: string): ToolchainProvider | undefined {
  return providers.find((provider) => provider.names.includes(name));
}
