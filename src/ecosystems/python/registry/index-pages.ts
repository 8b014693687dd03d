import { compare, valid } from '@renovatebot/pep440';
import { TwinError } from '../../../support/errors.js';
import { fetchFromRegistry } from '../../../support/network/fetch.js';
import { loginAdvice, type Registries } from '../../../support/network/registries.js';

export interface IndexFile {
  name: string;
  version: string;
  url: string;
  sha256: string | undefined;
  yanked: boolean;
}

/** A package's files on all configured indexes, read from the HTML pages that every index serves. */
export async function indexFiles(
  name: string,
  { registries, signal }: { registries: Registries; signal?: AbortSignal },
): Promise<IndexFile[]> {
  const pages = await Promise.all(
    registries.python.map(async (index) => {
      const url = new URL(`${encodeURIComponent(name)}/`, index);
      const page = await fetchFromRegistry(url, { registries, signal, headers: { accept: 'text/html' } });
      if (page.ok) return parseIndexPage(page.body.toString(), page.url);
      if (page.status === 404) return [];
      throw new TwinError('network', `${url} answered with status ${page.status}`, {
        hint: [401, 403].includes(page.status)
          ? loginAdvice(registries)
          : 'Check the Python package index that you have configured.',
      });
    }),
  );
  return pages.flat();
}

/** The versions that are neither yanked nor pre-releases, oldest first. */
export function releasesAmong(files: IndexFile[]): string[] {
  const versions = files.filter(({ yanked }) => !yanked).map(({ version }) => version);
  return [...new Set(versions)].filter((version) => /^[\d.!]+(?:post\d+)?$/.test(version)).sort(compare);
}

export function parseIndexPage(html: string, pageUrl: string): IndexFile[] {
  return html.split(/<a\s/i).flatMap((anchor) => {
    const url = URL.parse(/\bhref=["']([^"']+)/.exec(anchor)?.[1]?.replaceAll('&amp;', '&') ?? '', pageUrl);
    const name = url?.pathname.split('/').at(-1)?.replace(/%2B/gi, '+') ?? '';
    const version = name.endsWith('.whl') ? name.split('-')[1] : /-([^-]+)\.(?:tar\.gz|zip)$/.exec(name)?.[1];
    if (!url || !version || !valid(version)) return [];
    const sha256 = /^#sha256=(\w+)/.exec(url.hash)?.[1];
    return { name, version, url: url.href, sha256, yanked: anchor.includes('data-yanked') };
  });
}
