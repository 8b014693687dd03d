import { type NpmRegistries, registryOf } from '../../../support/npm/packument.js';
import { memoiseByText } from '../memoise.js';

const LOCKED_URL =
  /("resolved": ?"|^ {2}resolved "|tarball: ['"]?|\["@?[^"\s@]+@\d[^"\s]*", ")(https?:\/\/[^\s"',}#]+)/gm;
// `<name>/-/<name>-<version>.tgz`; some mirrors say `download` for `-`, and repeat the scope.
const TARBALL_PATH = /\/(?:(@[^/]+)\/)?([^/]+)\/(?:-|download)\/(?:@[^/]+\/)?\2-(\d[^/]*)\.tgz$/;

interface Sources {
  registries: NpmRegistries;
  /** Scopes for which the project names a registry of their own. */
  ownScopes: string[];
}

/** The lockfile with its links to registries and mirrors turned to the user's registry. Hashes stay. */
export const withRegistryLinks = memoiseByText((text, { registries, ownScopes }: Sources): string =>
  text.replace(LOCKED_URL, (whole, field: string, url: string) => {
    const path = url.length < 1000 ? url.replace(/\?.*/, '').replace(/%2f/gi, '/') : '';
    const [, scope, base, version] = TARBALL_PATH.exec(path) ?? [];
    if (!base || (scope && ownScopes.includes(scope))) return whole;
    const name = scope ? `${scope}/${base}` : base;
    return `${field}${registryOf(name, registries)}${name}/-/${base}-${version}.tgz`;
  }),
);
