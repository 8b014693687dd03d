import { posix } from 'node:path';
import { type Failure, isFromRunner, type Reading, samePath } from '../../failure/index.js';
import { filesMentioning } from '../mentions.js';
import type { Tree } from '../tree.js';
import { isTestPath } from './check-paths.js';
import { type Languages, languageOf } from './languages.js';

const MAX_FAILURES = 200;
const MAX_FILES_OF_FAILURE = 20;

/** A failure, with what it names as paths of the tree. */
export interface LocatedFailure {
  failure: Failure;
  /** Where its test may be declared. */
  files: string[];
  sites: { path: string; line: number }[];
}

export async function locateFailures(
  languages: Languages,
  tree: Tree,
  { failures }: Reading,
  cwd: string,
): Promise<LocatedFailure[]> {
  const sources = tree.paths.filter((path) => languageOf(languages, path));
  const resolved = new Map<string, string[]>();
  const pathsOf = (file: string): string[] => {
    const paths = resolved.get(file) ?? resolve(sources, file, cwd);
    resolved.set(file, paths);
    return paths;
  };
  const located: LocatedFailure[] = [];
  for (const failure of failures.slice(0, MAX_FAILURES)) {
    const sites = failure.sites.flatMap(({ file, line }) => pathsOf(file).map((path) => ({ path, line })));
    const named = isFromRunner(failure) && failure.file ? pathsOf(failure.file) : [];
    const pointedAt = sites.map(({ path }) => path).filter(isTestPath);
    const files = [...new Set([...named, ...pointedAt])];
    // Some runners name no file, and a helper's line may be all that they print.
    if (failure.kind === 'test' && named.length === 0) {
      const words = failure.name.split(' > ').flatMap(
        (part) =>
          part
            .split('::')
            .at(-1)
            ?.replace(/[[(].*/, '') ?? [],
      );
      const isTestFile = (path: string): boolean => languages.some(({ testFile }) => testFile.test(path));
      files.push(...(await filesMentioning(tree, words)).filter(isTestFile));
    }
    located.push({ failure, sites, files: [...new Set(files)].slice(0, MAX_FILES_OF_FAILURE) });
  }
  return located;
}

/** A runner prints a path from its own folder, a bare file name, or a dotted module or class. */
function resolve(sources: string[], file: string, cwd: string): string[] {
  const exact = sources.filter((path) => path === posix.join(cwd, file));
  if (exact.length > 0) return exact;
  const dotted = `/${file.replace(/\$.*/, '').replaceAll('.', '/')}`;
  return sources.filter((path) => samePath(path, file) || `/${path.replace(/\.\w+$/, '')}`.endsWith(dotted));
}
