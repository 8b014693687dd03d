import type { ToolchainProvider } from '../../../toolchains/toolchain.js';
import { nodeManagersProvider } from './managers.js';
import { nodeProvider } from './node.js';

export const providers: ToolchainProvider[] = [nodeProvider, nodeManagersProvider];
