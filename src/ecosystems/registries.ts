// The registries of all languages together.
import type { Registries, RegistryAuth } from '../support/network/registries.js';
import type { RegistryLogin } from '../support/network/registry-logins.js';
import { ecosystems } from './index.js';
import type { Env, RegistrySettings } from './registry.js';

export function registrySettings(names?: string[]): Promise<RegistrySettings[]> {
  const chosen = ecosystems.filter(({ name }) => names?.includes(name) ?? true);
  return Promise.all(chosen.flatMap(({ registry }) => registry?.() ?? []));
}

export async function defaultRegistries(): Promise<Registries> {
  const all = await registrySettings();
  const companions = Object.assign({}, ...all.map((each) => each.companions));
  return Object.assign({ companions }, ...all.map(({ defaults }) => defaults));
}

/** `cwd` must be the user's own clone: what its settings name becomes reachable. */
export async function configuredRegistries(cwd?: string, env: Env = process.env): Promise<Registries> {
  const own = (await registrySettings()).map(({ configured }) => configured(env, cwd));
  return Object.assign(await defaultRegistries(), ...(await Promise.all(own)));
}

/** With what the installed tools of these languages say. */
export async function withToolRegistries(
  registries: Registries,
  names: string[],
  env: Env = process.env,
): Promise<Registries> {
  const own = (await registrySettings(names)).map(({ askTool }) => askTool?.(registries, env));
  return Object.assign({ ...registries }, ...(await Promise.all(own)));
}

/** The user's logins for their configured registries, from where each package manager would take them. */
export async function registryLogins(cwd?: string, env: Env = process.env): Promise<RegistryLogin[]> {
  const logins = await Promise.all((await registrySettings()).map((each) => each.logins?.(cwd, env) ?? []));
  // fetch would quote a value that no header can hold in its error.
  return logins.flat().filter(({ authorization }) => /^\w+ [\x21-\x7e]+$/.test(authorization));
}

/** The logins that a run was given leave to use. */
export async function loginsOf({ registries, settingsFolder }: RegistryAuth): Promise<RegistryLogin[]> {
  return (await registryLogins(settingsFolder)).filter(({ registry }) => registries.includes(registry));
}
