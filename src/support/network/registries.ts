/** The user's configured package registries, as base URLs without credentials. */
export interface Registries {
  npm: string;
  /** By scope, such as `@acme`. */
  npmScopes: Record<string, string>;
  /** The main index first. */
  python: string[];
  go: string;
  /** A sparse index. */
  cargo: string;
  maven: string;
}

/** Where each ecosystem's packages come from when nothing is configured. */
export const publicRegistries: Registries = {
  npm: 'https://registry.npmjs.org/',
  npmScopes: {},
  python: ['https://pypi.org/simple/'],
  go: 'https://proxy.golang.org/',
  cargo: 'https://index.crates.io/',
  maven: 'https://repo.maven.apache.org/maven2/',
};

/** The other hosts that a public registry is known by, or serves its files from. */
const companions = new Map([
  [publicRegistries.npm, 'https://registry.yarnpkg.com/'],
  [publicRegistries.python[0], 'https://files.pythonhosted.org/'],
  [publicRegistries.go, 'https://sum.golang.org/'],
  [publicRegistries.cargo, 'https://static.crates.io/'],
  [publicRegistries.maven, 'https://repo1.maven.org/maven2/'],
]);

/** Every base URL that an install from these registries needs. */
export function registryUrls(registries: Registries): string[] {
  const { npm, npmScopes, python, go, cargo, maven } = registries;
  const urls = [npm, ...Object.values(npmScopes), ...python, go, cargo, maven];
  return [...new Set(urls.flatMap((url) => [url, companions.get(url) ?? url]))];
}
