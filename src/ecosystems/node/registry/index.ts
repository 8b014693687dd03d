import { baseUrl } from '../../../support/network/registries.js';
import type { RegistrySettings } from '../../registry.js';
import { npmLogins } from './logins.js';
import { PUBLIC_REGISTRY } from './public.js';
import { npmSettings } from './settings.js';

declare module '../../../support/network/registries.js' {
  interface Registries {
    npm: string;
    /** By scope, such as `@acme`. */
    npmScopes: Record<string, string>;
  }
}

export const registry: RegistrySettings = {
  defaults: { npm: PUBLIC_REGISTRY, npmScopes: {} },
  companions: { [PUBLIC_REGISTRY]: 'https://registry.yarnpkg.com/' },
  projectFile: '.npmrc',
  async configured(env, cwd) {
    const settings = await npmSettings(env, cwd);
    const scopes = Object.entries(settings).flatMap(([key, value]) => {
      const url = /^@[^:]+:registry$/.test(key) && baseUrl(value);
      return url ? [[key.slice(0, key.indexOf(':')), url]] : [];
    });
    return { npm: baseUrl(settings.registry) ?? PUBLIC_REGISTRY, npmScopes: Object.fromEntries(scopes) };
  },
  logins: npmLogins,
};
