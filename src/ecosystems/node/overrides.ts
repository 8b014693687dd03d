import semver from 'semver';
import { isRecord, own, recordOf } from '../../support/shapes.js';
import type { ManagerKind } from './manager-kind.js';
import { type Manifest, projectSpecs, type Specs, splitSpec, textsOf } from './manifest.js';
import type { Override } from './requests.js';

const MAX_NESTING = 20;

/** The overrides that this version of this manager obeys. Those written for another are left out. */
export function readOverrides(
  managerKind: ManagerKind,
  version: string,
  root: Manifest,
  settings: Manifest,
): Override[] {
  const overrides = {
    npm: () => (semver.gte(version, '8.3.0') ? nested(root.overrides, ['**']) : []),
    pnpm: () => pnpmOverrides(version, root, settings),
    yarn: () => Object.entries(textsOf(root.resolutions)).map(yarnResolution),
    berry: () => Object.entries(textsOf(root.resolutions)).flatMap(berryResolution),
    bun: () => bunOverrides(version, root),
  }[managerKind]();
  const direct = projectSpecs(root);
  return overrides.flatMap((override) => {
    const spec = override.spec.startsWith('$') ? own(direct, override.spec.slice(1)) : override.spec;
    return spec === undefined || (managerKind === 'npm' && spec === '*') ? [] : { ...override, spec };
  });
}

function nested(rules: unknown, under: string[]): Override[] {
  if (under.length > MAX_NESTING) return [];
  const entries = Object.entries(recordOf(rules)).filter(([key]) => key !== '.');
  const deeper = entries.flatMap(([key, value]) => nested(value, [...under, key, '**']));
  const here = entries.flatMap(([key, value]) => {
    const spec = isRecord(value) ? value['.'] : value;
    return typeof spec === 'string' ? override(under, key, spec) : [];
  });
  return [...deeper, ...here];
}

function pnpmOverrides(version: string, root: Manifest, settings: Manifest): Override[] {
  const inManifest = semver.lt(version, '11.0.0')
    ? { ...textsOf(root.resolutions), ...textsOf(recordOf(root.pnpm).overrides) }
    : {};
  const inSettings = semver.gte(version, '10.5.0') ? textsOf(settings.overrides) : {};
  const rules: Specs = Object.keys(inManifest).length > 0 ? inManifest : inSettings;
  return narrowestFirst(Object.entries(rules).map(pnpmOverride));
}

function pnpmOverride([key, spec]: [string, string]): Override {
  // A `>` that follows a space, `|` or `@` belongs to a range.
  const [first = '', child] = key.split(/(?<=[^ |@])>/);
  return child === undefined ? override(['**'], first, spec) : override(['**', first], child, spec);
}

/** Yarn 1 matches the whole path from the root, and never overrides the root's own dependencies. */
function yarnResolution([path, spec]: [string, string]): Override {
  const under = segments(path);
  const name = under.pop() ?? '';
  return { under: under.every((part) => part === '**') ? ['**', '*'] : under, name, when: null, spec };
}

/** Berry ignores Yarn 1's globs, and paths of more than one parent. */
function berryResolution([path, spec]: [string, string]): Override[] {
  if (path.startsWith('*') || segments(path).length > 2) return [];
  return [{ ...pathOverride(path.replaceAll('@npm:', '@'), spec), literal: true }];
}

/** From 1.4 Bun also reads the narrower forms of npm, pnpm and Yarn, one level deep. */
function bunOverrides(version: string, root: Manifest): Override[] {
  const overrides = Object.entries(recordOf(root.overrides ?? root.resolutions)).flatMap(([key, value]) => {
    if (typeof value === 'string')
      return /[^ |@]>/.test(key) ? pnpmOverride([key, value]) : pathOverride(key, value);
    return Object.entries(textsOf(value)).map(([child, spec]) =>
      child === '.' ? override(['**'], key, spec) : override(['**', key], child, spec),
    );
  });
  if (semver.gte(version, '1.4.0')) return narrowestFirst(overrides);
  return overrides.filter(({ under, when }) => under.length === 1 && when === null);
}

function pathOverride(path: string, spec: string): Override {
  const parts = segments(path.replace(/^\*\*\//, ''));
  const key = parts.pop() ?? '';
  return override(['**', ...parts], key, spec);
}

function narrowestFirst(overrides: Override[]): Override[] {
  return overrides.sort((a, b) => b.under.length - a.under.length || Number(!a.when) - Number(!b.when));
}

function override(under: string[], key: string, spec: string): Override {
  const { name, range } = splitSpec(key);
  return { under, name, when: range, spec };
}

function segments(path: string): string[] {
  return path.match(/(?:@[^/]+\/)?[^/]+/g) ?? [];
}
