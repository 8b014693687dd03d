// What ts-jest makes of a file depends on the types of all that it imports, and its key covers the nearest imports alone.
import { posix } from 'node:path';
import { groupBy } from '../../support/collections.js';
import type { ProjectFiles } from '../ecosystem.js';
import { JEST_TRANSFORMS } from './caches.js';

const MAX_FILES = 5000;
const MAX_STALE = 1000;
const COMPILED = /\.[cm]?[jt]sx?$/;
const SPECIFIER = /\b(?:from|import|require|path|types)\s*[(=]?\s*["'`]([^"'`\n]+)["'`]/g;
const IS_MODULE = /^(?:import|export)[\s{*]/m;
const DECLARES_GLOBALS = /\bdeclare\s+(?:global|module)\b|\bexport\s+as\s+namespace\b/;

/** Shell text that drops the entries of the edited files, and of each file that imports one, however indirectly. */
export async function dropStaleEntries(trees: ProjectFiles[], edited: string[] | null): Promise<string> {
  const stale = edited && (await dependentsOf(edited, trees));
  if (!stale || stale.length > MAX_STALE) return `rm -rf ${JEST_TRANSFORMS}`;
  // An entry is named after its file, less the extension and what is no letter or digit.
  const names = new Set(stale.map((path) => `-name '${posix.parse(path).name.replace(/\W+/g, '*')}_*'`));
  return `find ${JEST_TRANSFORMS} -type f \\( ${[...names].join(' -o ')} \\) -delete 2>/dev/null`;
}

/** With the files themselves. Null where any file may depend on them. */
export async function dependentsOf(edited: string[], trees: ProjectFiles[]): Promise<string[] | null> {
  const paths = trees[0]?.paths.filter((path) => COMPILED.test(path)) ?? [];
  if (paths.length > MAX_FILES || edited.some((path) => path.endsWith('package.json'))) return null;
  const files = await Promise.all(
    trees.flatMap((tree) => paths.map(async (path) => ({ path, text: (await tree.read(path)) ?? '' }))),
  );
  const imports = files.flatMap(({ path, text }) =>
    [...text.matchAll(SPECIFIER)].map(([, specifier = '']) => ({ path, specifier })),
  );
  // The manifest may map these to any file.
  const ownName = /"name"\s*:\s*"([^"]+)"/.exec((await trees[0]?.read('package.json')) ?? '')?.[1];
  if (imports.some(({ specifier }) => specifier.startsWith('#') || `${specifier}/`.startsWith(`${ownName}/`)))
    return null;
  const importers = groupBy(imports, ({ path, specifier }) =>
    stemOf(posix.join('/', posix.dirname(path), specifier)),
  );
  const stale = new Set(edited);
  for (const path of stale) {
    const folder = stemOf(posix.join('/', posix.dirname(path)));
    for (const stem of stemOf(path) === 'index' ? ['index', folder] : [stemOf(path)])
      for (const each of importers.get(stem) ?? []) stale.add(each.path);
  }
  const isGlobal = ({ text }: (typeof files)[number]): boolean =>
    DECLARES_GLOBALS.test(text) || !IS_MODULE.test(text);
  return files.some((file) => stale.has(file.path) && isGlobal(file)) ? null : [...stale];
}

/** Files of one name are taken for each other, which only drops more. */
function stemOf(path: string): string {
  return posix.basename(path).split('.')[0] ?? '';
}
