import { join } from 'node:path';
import { baseUrl } from '../../support/network/registries.js';
import { homeOf, readSettings } from '../../support/network/settings-files.js';
import type { Env, RegistrySettings } from '../registry.js';

declare module '../../support/network/registries.js' {
  interface Registries {
    maven: string;
  }
}

export const MAVEN_CENTRAL = 'https://repo.maven.apache.org/maven2/';

export const registry: RegistrySettings = {
  defaults: { maven: MAVEN_CENTRAL },
  companions: { [MAVEN_CENTRAL]: 'https://repo1.maven.org/maven2/' },
  configured: async (env) => ({ maven: baseUrl(await mavenMirror(env)) ?? MAVEN_CENTRAL }),
};

async function mavenMirror(env: Env): Promise<string | undefined> {
  const folders = [
    join(homeOf(env), '.m2'),
    join(env.MAVEN_HOME ?? env.M2_HOME ?? '/usr/share/maven', 'conf'),
  ];
  const texts = await Promise.all(folders.map((folder) => readSettings(join(folder, 'settings.xml'))));
  const xml = texts.join('').replace(/<!--[\s\S]*?-->/g, '');
  const mirrors = [...xml.matchAll(/<mirror>([\s\S]*?)<\/mirror>/g)].map(([, body = '']) => {
    const field = (tag: string): string => new RegExp(`<${tag}>([^<]*)<`).exec(body)?.[1]?.trim() ?? '';
    return { url: field('url'), of: field('mirrorOf').split(/\s*,\s*/) };
  });
  const mirror =
    mirrors.find(({ of }) => of.join() === 'central') ??
    mirrors.find(
      ({ of }) => !of.includes('!central') && of.some((id) => ['central', '*', 'external:*'].includes(id)),
    );
  return mirror?.url.replace(/\$\{env\.(\w+)\}/g, (_match, name) => env[name] ?? '');
}
