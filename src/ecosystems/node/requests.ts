import semver from 'semver';
import { own } from '../../support/shapes.js';
import { type Specs, splitSpec } from './manifest.js';

/** What a project asks for, as its package manager reads it. Plain data: it also goes to the machine. */
export interface Requests {
  /** Dependencies by workspace folder, with `.` for the root and catalogs looked up. */
  workspaces: Record<string, Specs>;
  /** The first that matches counts. */
  overrides: Override[];
}

export interface Override {
  /** A pattern over the packages that lead to the dependency: `**` for any number, `*`, or `name@range`. */
  under: string[];
  name: string;
  /** Only for declared ranges that overlap this one or, with `literal`, are spelled like it. */
  when: string | null;
  literal?: boolean;
  spec: string;
}

export interface PackageId {
  name: string;
  version: string;
}

/** The spec that stands in for a declared one. `chain` runs from below the root to the package that declares it. */
export function overridden(overrides: Override[], chain: PackageId[], name: string, spec: string): string {
  const override = overrides.find(
    (each) => each.name === name && applies(each, spec) && matches(each.under, chain),
  );
  return override?.spec ?? spec;
}

/** The package and range or tag that a spec asks the registry for. Null for a path, link, patch or git. */
export function registryRequest(name: string, spec: string): { name: string; range: string } | null {
  const bare = spec.replace(/^npm:/, '');
  if (semver.validRange(bare, { loose: true }) !== null) return { name, range: bare };
  const alias = splitSpec(bare);
  if (bare !== spec && alias.range !== null) return registryRequest(alias.name, alias.range);
  return /^[a-z][\w-]*$/i.test(spec) ? { name, range: spec } : null;
}

export function admits(range: string, version: string): boolean {
  return range === '*' || semver.satisfies(version, range, { loose: true });
}

export function declaredSpec(requests: Requests, folder: string, name: string): string | undefined {
  return own(own(requests.workspaces, folder) ?? {}, name);
}

function applies({ when, literal }: Override, spec: string): boolean {
  const declared = spec.replace(/^npm:/, '');
  if (when === null || when === declared) return true;
  return (
    !literal &&
    [when, declared].every((range) => semver.validRange(range)) &&
    semver.intersects(when, declared)
  );
}

function matches(pattern: string[], chain: PackageId[]): boolean {
  let ends = [0];
  for (const part of pattern) {
    const [first] = ends;
    if (first === undefined) return false;
    ends =
      part === '**'
        ? Array.from({ length: chain.length - first + 1 }, (_, offset) => first + offset)
        : ends.filter((end) => selects(part, chain[end])).map((end) => end + 1);
  }
  return ends.includes(chain.length);
}

function selects(selector: string, id: PackageId | undefined): boolean {
  const { name, range } = splitSpec(selector);
  return (
    id !== undefined && (name === '*' || name === id.name) && (range === null || admits(range, id.version))
  );
}
