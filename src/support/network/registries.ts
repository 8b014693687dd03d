import type { RegistryLogin } from './registry-logins.js';

/** The user's configured package registries, as base URLs without credentials. Each language declares its own fields. */
export interface Registries {
  /** The other host that a public registry is known by, or serves its files from. */
  companions?: Record<string, string>;
  auth?: RegistryAuth;
  /** Reads the logins that `auth` gives leave to use. */
  logins?(): Promise<RegistryLogin[]>;
}

/** Leave to read with the user's logins. It says where those are found, and holds none. */
export interface RegistryAuth {
  registries: string[];
  /** The clone whose own settings count too. */
  settingsFolder?: string;
}

/** What to do about a 401 or a 403. */
export function loginAdvice({ auth }: Registries): string {
  return auth
    ? 'A registry refused a read. Check that your login for it is set up and still valid.'
    : 'A registry asks for a login. Pass --registry-auth to read it with yours, which stays on the host.';
}

/** Every base URL that an install from these registries needs. */
export function registryUrls({ companions = {}, auth, logins, ...byLanguage }: Registries): string[] {
  const urls: string[] = Object.values(byLanguage).flatMap((each) =>
    typeof each === 'string' ? each : Object.values(each),
  );
  return [...new Set(urls.flatMap((url) => [url, companions[url] ?? url]))];
}

/** Without credentials or a query, and ending in a slash. Undefined for anything but a web address. */
export function baseUrl(text: string | undefined): string | undefined {
  const url = URL.parse(text ?? '');
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  return url.origin + url.pathname.replace(/\/?$/, '/');
}
