import { defaultUrl as npmDefaultUrl } from 'registry-url';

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
  auth?: RegistryAuth;
}

/** Leave to read with the user's logins. It says where those are found, and holds none. */
export interface RegistryAuth {
  registries: string[];
  /** The clone whose `.npmrc` counts too. */
  settingsFolder?: string;
}

/** What to do about a 401 or a 403. */
export function loginAdvice({ auth }: Registries): string {
  return auth
    ? 'A registry refused a read. Check that your login for it is set up and still valid.'
    : 'A registry asks for a login. Pass --registry-auth to read it with yours, which stays on the host.';
}

/** Where each ecosystem's packages come from when no setting and no installed tool says. */
export const publicRegistries: Registries = {
  npm: npmDefaultUrl,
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
