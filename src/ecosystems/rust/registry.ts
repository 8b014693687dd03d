import { join, resolve } from 'node:path';
import { baseUrl } from '../../support/network/registries.js';
import { homeOf, readToml } from '../../support/network/settings-files.js';
import { stringAt } from '../../support/shapes.js';
import type { Env, RegistrySettings } from '../registry.js';

declare module '../../support/network/registries.js' {
  interface Registries {
    /** A sparse index. */
    cargo: string;
  }
}

export const PUBLIC_INDEX = 'https://index.crates.io/';

export const registry: RegistrySettings = {
  defaults: { cargo: PUBLIC_INDEX },
  companions: { [PUBLIC_INDEX]: 'https://static.crates.io/' },
  configured: async (env) => ({ cargo: baseUrl(await cargoIndex(env)) ?? PUBLIC_INDEX }),
};

async function cargoIndex(env: Env): Promise<string | undefined> {
  const folder = resolve(env.CARGO_HOME || join(homeOf(env), '.cargo'));
  const settings = {
    ...(await readToml(join(folder, 'config.toml'))),
    ...(await readToml(join(folder, 'config'))),
  };
  const seen = new Set<string>();
  let source = 'crates-io';
  while (!seen.has(source)) {
    seen.add(source);
    source = stringAt(settings, 'source', source, 'replace-with') ?? source;
  }
  const index =
    stringAt(settings, 'source', source, 'registry') ??
    env[`CARGO_REGISTRIES_${source.toUpperCase().replaceAll('-', '_')}_INDEX`] ??
    stringAt(settings, 'registries', source, 'index');
  return index?.match(/^sparse\+(.*)/)?.[1];
}
