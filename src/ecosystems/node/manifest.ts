import { isRecord, own, recordOf, textOf } from '../../support/shapes.js';

export type Specs = Record<string, string>;
export type Manifest = Record<string, unknown>;

/** Null when the text is not a JSON object. */
export function parseManifest(text: string): Manifest | null {
  try {
    const value: unknown = JSON.parse(text.replace(/^\ufeff/, ''));
    return isRecord(value) ? value : null;
  } catch {
    return null;
  }
}

/** All that a project's own manifest asks to have installed. */
export function projectSpecs(manifest: Manifest): Specs {
  return {
    ...textsOf(manifest.dependencies),
    ...textsOf(manifest.optionalDependencies),
    ...textsOf(manifest.devDependencies),
  };
}

/** One entry of `projectSpecs`, without reading the others. */
export function projectSpec(manifest: unknown, name: string): string | undefined {
  const { devDependencies, optionalDependencies, dependencies } = recordOf(manifest);
  const specIn = (group: unknown): string | undefined => textOf(own(recordOf(group), name));
  return specIn(devDependencies) ?? specIn(optionalDependencies) ?? specIn(dependencies);
}

/** Paths by command name. */
export function binsOf(manifest: Manifest): Specs {
  const command = textOf(manifest.name)?.split('/').at(-1);
  return typeof manifest.bin === 'string' && command ? { [command]: manifest.bin } : textsOf(manifest.bin);
}

/** Whether what lies in the package's own `node_modules` came in its tarball. */
export function bundles(manifest: Manifest, name: string): boolean {
  const bundled = manifest.bundleDependencies ?? manifest.bundledDependencies;
  return bundled === true || textListOf(bundled).includes(name);
}

/** Splits `name@range`, where the name may have a scope. */
export function splitSpec(text: string): { name: string; range: string | null } {
  const at = text.indexOf('@', 1);
  return at < 0 ? { name: text, range: null } : { name: text.slice(0, at), range: text.slice(at + 1) };
}

export function textsOf(value: unknown): Specs {
  const entries = Object.entries(recordOf(value));
  return Object.fromEntries(
    entries.filter((entry): entry is [string, string] => typeof entry[1] === 'string'),
  );
}

export function textListOf(value: unknown): string[] {
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}
