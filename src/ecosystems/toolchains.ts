import type { ToolchainProvider } from '../toolchains/toolchain.js';
import { ecosystems } from './index.js';

export async function providerOf(name: string): Promise<ToolchainProvider | undefined> {
  return (await allProviders()).find(({ names }) => names.includes(name));
}

export async function installableNames(): Promise<string[]> {
  return (await allProviders()).flatMap(({ names }) => names);
}

async function allProviders(): Promise<ToolchainProvider[]> {
  return (await Promise.all(ecosystems.map(({ toolchains }) => toolchains?.() ?? []))).flat();
}
