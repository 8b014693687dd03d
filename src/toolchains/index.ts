import type { ToolchainProvider } from './toolchain.js';

const providers: ToolchainProvider[] = [];

export function providerOf(name: string): ToolchainProvider | undefined {
  return providers.find((provider) => provider.names.includes(name));
}
