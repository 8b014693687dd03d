import { join } from 'node:path';
import { baseUrl } from '../../../support/network/registries.js';
import { basic, inLink, inNetrc, type RegistryLogin } from '../../../support/network/registry-logins.js';
import { homeOf, readSettings } from '../../../support/network/settings-files.js';
import type { Env } from '../../registry.js';
import { pythonIndexLinks } from './settings.js';

const reads: RegistryLogin['reads'] = {
  page: /^\w[\w.-]*\/?$/,
  filesIn: (page) =>
    [...page.matchAll(/(?:\bhref=|"url": ?)["']([^"'#]+)/g)]
      .map(([, link = '']) => link.replaceAll('&amp;', '&'))
      .filter((link) => /\.(?:whl|tar\.gz|zip)$/.test(link.split('?')[0] ?? '')),
};

export async function pythonLogins(_cwd: string | undefined, env: Env): Promise<RegistryLogin[]> {
  const [indexes, netrc] = await Promise.all([
    pythonIndexLinks(env),
    readSettings(env.NETRC ?? join(homeOf(env), process.platform === 'win32' ? '_netrc' : '.netrc')),
  ]);
  return indexes.flatMap(({ name = '', link }) => {
    const registry = baseUrl(link);
    if (!registry) return [];
    const prefix = `UV_INDEX_${name.toUpperCase().replace(/\W/g, '_')}`;
    const credential =
      inLink(link) ??
      basic(env[`${prefix}_USERNAME`] ?? '', env[`${prefix}_PASSWORD`] ?? '') ??
      inNetrc(netrc, new URL(registry).hostname);
    return credential ? { reads, registry, ...credential } : [];
  });
}
