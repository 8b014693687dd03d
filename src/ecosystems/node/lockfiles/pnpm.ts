import { parse } from 'yaml';
import { own, recordOf } from '../../../support/shapes.js';
import { collectVersions, type Lockfile } from './lockfile.js';

const WRITTEN_BY: Record<string, string> = { '5.3': '6', '5.4': '7', '6.0': '8', '6.1': '8', '9.0': '10' };
// `name@1.0.0` in format 9, `/name@1.0.0(peer@2.0.0)` in 6, `/name/1.0.0_peer@2.0.0` in 5.
const PACKAGE_KEY = /^ {2}['"]?\/?((?:@[^/\s]+\/)?[^/@\s]+)[@/](\d+\.\d+\.\d+[^\s:('"_]*)/gm;
const GIT_PACKAGE = /^ {2}['"]?((?:@[^/\s]+\/)?[^/@\s]+)@[a-z].*\n {4}resolution: .*\n {4}version: (\S+)/gm;

/** The list of packages is nearly the whole file, and is scanned: parsing it as YAML takes seconds. */
export function parsePnpmLockfile(text: string): Lockfile | null {
  // From pnpm 11 a first document may lock pnpm itself.
  const document = text.split(/^---\n/m).at(-1) ?? '';
  const [head = '', body = ''] = document.split(/^(?:packages|snapshots):\n/m);
  const lock = parseHead(head);
  if (!lock.lockfileVersion) return null;
  const importers = lock.importers ? recordOf(lock.importers) : { '.': lock };
  const keys = [...body.matchAll(PACKAGE_KEY), ...body.matchAll(GIT_PACKAGE)];
  return {
    versions: collectVersions(keys.map(([, name = '', version]) => ({ name, version }))),
    covers(folder, name, spec) {
      const importer = recordOf(own(importers, folder));
      const groups = [importer.dependencies, importer.devDependencies, importer.optionalDependencies];
      const specifiers = groups.map((group) => recordOf(own(recordOf(group), name)).specifier);
      const catalogued = Object.values(recordOf(lock.catalogs)).map(
        (group) => recordOf(own(recordOf(group), name)).specifier,
      );
      const fromCatalog = specifiers.some((specifier) => String(specifier).startsWith('catalog:'));
      return [...(fromCatalog ? catalogued : specifiers), own(recordOf(importer.specifiers), name)].includes(
        spec,
      );
    },
    writtenBy: own(WRITTEN_BY, String(lock.lockfileVersion)) ?? null,
  };
}

function parseHead(head: string): Record<string, unknown> {
  try {
    return recordOf(
      parse(head, { schema: 'failsafe', logLevel: 'error', prettyErrors: false, uniqueKeys: false }),
    );
  } catch {
    return {};
  }
}
