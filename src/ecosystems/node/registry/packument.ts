import { createHash } from 'node:crypto';
import type { Registries } from '../../../support/network/registries.js';
import { PUBLIC_REGISTRY } from './public.js';

/** What a registry says about one package. */
export interface Packument {
  versions: Record<string, PublishedVersion>;
  'dist-tags'?: Record<string, string>;
  time?: Record<string, string>;
}

export interface PublishedVersion {
  dist: { tarball: string; integrity?: string; shasum?: string };
  os?: string[];
  cpu?: string[];
  libc?: string[];
}

export type NpmRegistries = Pick<Registries, 'npm' | 'npmScopes'>;

export function isPackageName(name: string): boolean {
  return name.length <= 214 && /^(?:@[\w~-][\w.~-]*\/)?[\w~][\w.~-]*$/.test(name);
}

/** The base URL that serves a package, ending in a slash. */
export function registryOf(name: string, registries: NpmRegistries): string {
  const scope = name.startsWith('@') ? registries.npmScopes[name.slice(0, name.indexOf('/'))] : undefined;
  return (scope ?? registries.npm).replace(/\/?$/, '/');
}

export function packumentUrl(name: string, registries: NpmRegistries): string {
  return registryOf(name, registries) + name.replace('/', '%2f');
}

/** A mirror often passes on the public registry's links, although it serves the files itself. */
export function tarballUrl(name: string, { dist }: PublishedVersion, registries: NpmRegistries): string {
  const secure = dist.tarball.replace(/^http:/, 'https:');
  if (!secure.startsWith(PUBLIC_REGISTRY)) return dist.tarball;
  return registryOf(name, registries) + secure.slice(PUBLIC_REGISTRY.length);
}

export function hasIntegrity(tarball: Uint8Array, { dist }: PublishedVersion): boolean {
  const sha512 = dist.integrity?.split(/\s+/).find((hash) => hash.startsWith('sha512-'));
  if (sha512) return sha512 === `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
  return dist.shasum === createHash('sha1').update(tarball).digest('hex');
}
