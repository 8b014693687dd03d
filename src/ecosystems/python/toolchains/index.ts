import type { Distribution } from '../../../toolchains/distribution.js';
import { providerFor } from '../../../toolchains/provider.js';
import type { ToolchainProvider } from '../../../toolchains/toolchain.js';

import { hostPythons } from './host.js';
import { standaloneBuilds } from './standalone.js';
import { uvProvider } from './uv.js';

const python: Distribution = {
  versionCommand: 'python --version 2>&1',
  host: hostPythons,
  conda: { package: 'python', companions: () => ['pip'], dependencies: true },
  maker: standaloneBuilds,
};

export const providers: ToolchainProvider[] = [providerFor('python', python), uvProvider];
