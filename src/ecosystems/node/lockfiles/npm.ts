import semver from 'semver';
import { own, recordOf, textOf } from '../../../support/shapes.js';
import { parseManifest, projectSpec, splitSpec } from '../manifest.js';
import { collectVersions, type Lockfile } from './lockfile.js';

const MODULES = 'node_modules/';

export function parseNpmLockfile(text: string): Lockfile | null {
  const lock = parseManifest(text);
  if (!lock) return null;
  if (!lock.packages) return parseVersion1(recordOf(lock.dependencies));
  const packages = recordOf(lock.packages);
  const installed = Object.entries(packages).flatMap(([path, value]) => {
    const { name, version, inBundle } = recordOf(value);
    const at = path.lastIndexOf(MODULES);
    if (at < 0 || (inBundle && at > 0)) return [];
    return { name: textOf(name) ?? path.slice(at + MODULES.length), version: textOf(version) };
  });
  return {
    versions: collectVersions(installed),
    covers(folder, name, spec) {
      const recorded = projectSpec(own(packages, folder === '.' ? '' : folder), name);
      const entry = own(packages, `${folder}/${MODULES}${name}`) ?? own(packages, MODULES + name);
      return recorded === spec || semver.satisfies(textOf(recordOf(entry).version) ?? '', spec);
    },
    writtenBy: null,
  };
}

function parseVersion1(top: Record<string, unknown>): Lockfile {
  const entries = Object.entries(top);
  for (const [, entry] of entries) entries.push(...Object.entries(recordOf(recordOf(entry).dependencies)));
  const installed = entries.flatMap(([name, entry]) => {
    const version = textOf(recordOf(entry).version);
    if (recordOf(entry).bundled) return [];
    if (!version?.startsWith('npm:')) return { name, version };
    const alias = splitSpec(version.slice(4));
    return { name: alias.name, version: alias.range ?? undefined };
  });
  return {
    versions: collectVersions(installed),
    covers(_folder, name, spec) {
      const version = textOf(recordOf(own(top, name)).version);
      return version !== undefined && (!semver.validRange(spec) || semver.satisfies(version, spec));
    },
    writtenBy: null,
  };
}
