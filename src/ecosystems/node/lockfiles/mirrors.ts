import { memoiseByText } from '../memoise.js';
import { type NpmRegistries, registryOf } from '../registry/packument.js';

const LOCKED_URL =
  /("resolved": ?"|^ {2}resolved "|tarball: ['"]?|\["@?[^"\s@]+@\d[^"\s]*", ")(https?:\/\/[^\s"',}#]+)/gm;
const BERRY_URL = /::__archiveUrl=([^"&\s]{1,1000})(?=")/g;
// `<name>/-/<name>-<version>.tgz`; some mirrors say `download` for `-`, and repeat the scope.
const TARBALL_PATH = /\/(?:(@[^/]+)\/)?([^/]+)\/(?:-|download)\/(?:@[^/]+\/)?\2-(\d[^/]*)\.tgz$/;

interface Sources {
  registries: NpmRegistries;
  /** Scopes for which the project names a registry of their own. */
  ownScopes: string[];
}

/** The lockfile with its links to registries and mirrors turned to the user's registry. Hashes stay. */
export const withRegistryLinks = memoiseByText((text, { registries, ownScopes }: Sources): string => {
  const registryLink = (url: string): string | null => {
    const path =
      url.length < 1000
        ? url
            .replace(/(?:\?|%3F).*/, '')
            .replace(/%2f/gi, '/')
            .replaceAll('%40', '@')
        : '';
    const [, scope, base, version] = TARBALL_PATH.exec(path) ?? [];
    if (!base || (scope && ownScopes.includes(scope))) return null;
    const name = scope ? `${scope}/${base}` : base;
    return `${registryOf(name, registries)}${name}/-/${base}-${version}.tgz`;
  };
  return text
    .replace(LOCKED_URL, (_whole, field: string, url: string) => field + (registryLink(url) ?? url))
    .replace(BERRY_URL, (whole, url: string) => (registryLink(url) ? '' : whole));
});
