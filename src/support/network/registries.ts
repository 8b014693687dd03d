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
