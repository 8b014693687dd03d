import { isDeepStrictEqual } from 'node:util';
import type { Capsule } from '../capsule/schema.js';
import {
  configuredRegistries,
  loginsOf,
  registryLogins,
  registrySettings,
  withToolRegistries,
} from '../ecosystems/registries.js';
import type { AnyOptions } from '../runs/options.js';
import { readOwnFile } from '../source/own-file.js';
import type { Registries } from '../support/network/registries.js';

/** The user's registries and, with `--registry-auth`, which of them are read with a login. */
export async function ownRegistries(
  capsule: Capsule,
  options: AnyOptions,
): Promise<{ registries: Registries; notes: string[] }> {
  const folder = await settingsFolder(capsule, options);
  const ecosystems = capsule.packageManagers.map(({ ecosystem }) => ecosystem);
  const registries = await withToolRegistries(await configuredRegistries(folder), ecosystems);
  if (!options.registryAuth) return { registries, notes: [] };
  const [logins, general] = await Promise.all([registryLogins(folder), registryLogins()]);
  if (logins.length === 0)
    return {
      registries,
      notes: ['--registry-auth found no login for any registry that you have configured.'],
    };
  const auth = {
    registries: [...new Set(logins.map(({ registry }) => registry))],
    // It is part of each layer's key, so clones share layers where they can.
    ...(!isDeepStrictEqual(logins, general) && { settingsFolder: folder }),
  };
  const note = `Read with your login: ${auth.registries.join(', ')}. Machines therefore reach only your registries and --allow-host.`;
  return { registries: { ...registries, auth, logins: () => loginsOf(auth) }, notes: [note] };
}

/** A registry is reachable even at a private address, so a fix's own settings may name none, nor a login. */
async function settingsFolder(capsule: Capsule, options: AnyOptions): Promise<string | undefined> {
  const { cwd, fix, registryAuth } = options;
  if (!fix) return cwd;
  const [own, general] = await Promise.all([configuredRegistries(cwd), configuredRegistries()]);
  if (!registryAuth && isDeepStrictEqual(own, general)) return undefined;
  const files = (await registrySettings()).flatMap(({ projectFile }) => projectFile ?? []);
  const read = await Promise.all(files.map((file) => readOwnFile(file, capsule, options)));
  return read.some(({ isChangedByFix }) => isChangedByFix) ? undefined : cwd;
}
