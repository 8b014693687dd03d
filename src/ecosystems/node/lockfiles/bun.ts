import { own, recordOf } from '../../../support/shapes.js';
import { parseManifest, projectSpec, splitSpec } from '../manifest.js';
import { collectVersions, type Lockfile } from './lockfile.js';

export function parseBunLockfile(text: string): Lockfile | null {
  // JSON, but for a comma after the last item of a list.
  const lock = parseManifest(text.replace(/,(?=\n *[}\]])/g, ''));
  if (!lock) return null;
  const packages = Object.values(recordOf(lock.packages)).flatMap((entry) => {
    if (!Array.isArray(entry) || recordOf(entry[2]).bundled) return [];
    const { name, range } = splitSpec(String(entry[0]));
    return { name, version: range };
  });
  return {
    versions: collectVersions(packages),
    covers(folder, name, spec) {
      const recorded = projectSpec(own(recordOf(lock.workspaces), folder === '.' ? '' : folder), name);
      if (!recorded?.startsWith('catalog:')) return recorded === spec;
      return [lock.catalog, ...Object.values(recordOf(lock.catalogs))].some(
        (each) => own(recordOf(each), name) === spec,
      );
    },
    writtenBy: null,
  };
}
