import { join } from 'node:path';
import { baseUrl } from '../../support/network/registries.js';
import { platformSettings, readIni } from '../../support/network/settings-files.js';
import { askTool } from '../../support/network/tool-registries.js';
import type { Env, RegistrySettings } from '../registry.js';

declare module '../../support/network/registries.js' {
  interface Registries {
    go: string;
  }
}

const PUBLIC_PROXY = 'https://proxy.golang.org/';
const GO = {
  programs: ['go'],
  args: ['env', 'GOPROXY'],
  env: { GOTOOLCHAIN: 'local' },
  read: (output: string) => firstGoProxy(output.trim()),
};

export const registry: RegistrySettings = {
  defaults: { go: PUBLIC_PROXY },
  companions: { [PUBLIC_PROXY]: 'https://sum.golang.org/' },
  configured: async (env) => ({ go: baseUrl(await goProxy(env)) ?? PUBLIC_PROXY }),
  askTool: async ({ go }, env) => ({ go: (go === PUBLIC_PROXY && (await askTool(GO, env))) || go }),
};

async function goProxy(env: Env): Promise<string | undefined> {
  const file = env.GOENV || join(platformSettings(env), 'go/env');
  return firstGoProxy(env.GOPROXY || (await readIni(file))['']?.GOPROXY);
}

/** Of a `GOPROXY` list, which may also hold `direct` and `off`. */
function firstGoProxy(list: string | undefined): string | undefined {
  const first = list?.split(/[,|]/).find((entry) => entry.includes('.') || entry.includes(':'));
  return first && !first.includes('://') ? `https://${first}` : first;
}
