// Finds the command by which a project runs its tests.
import { posix } from 'node:path';
import { MAKEFILES, rulesIn } from '../ecosystems/builds/makefile.js';
import { ancestorsOf } from '../ecosystems/paths.js';
import { uniqueBy } from '../support/collections.js';
import { isDocumentation } from './fix/check-paths.js';
import { type Languages, languageOf, loadLanguages } from './fix/languages.js';
import type { Tree } from './tree.js';

export interface TestCommand {
  argv: string[];
  /** From the repository's root. */
  cwd: string;
}

/**
 * The commands that may be meant: exactly one where twin can tell. It looks from the user's folder upward, and
 * then from the changed files. The base speaks first, since a change may not choose how it is judged.
 */
export async function findTestCommands(base: Tree, changed: Tree, folder: string): Promise<TestCommand[]> {
  const languages = await loadLanguages();
  const paths = base.pathsChangedIn(changed).filter((path) => !isDocumentation(path));
  const touched = languages.filter((language) =>
    paths.some((path) => languageOf(languages, path) === language || language.manifest.test(path)),
  );
  const folders = [...new Set(paths.map((path) => posix.dirname(path)))].slice(0, 200);
  for (const among of touched.length > 0 ? [touched, languages] : [languages]) {
    for (const tree of [base, changed]) {
      const own = await nearest(among, tree, folder);
      const found =
        own.length > 0 ? own : (await Promise.all(folders.map((each) => nearest(among, tree, each)))).flat();
      if (found.length > 0) return uniqueBy(found, (command) => JSON.stringify(command));
    }
  }
  return makeTarget(base, folder);
}

async function nearest(languages: Languages, tree: Tree, folder: string): Promise<TestCommand[]> {
  for (const cwd of ancestorsOf(folder)) {
    const commands = await Promise.all(languages.map((language) => language.commandIn(cwd, tree)));
    const found = commands.flatMap((argv) => (argv ? { argv, cwd } : []));
    if (found.length > 0) return found;
  }
  return [];
}

async function makeTarget(tree: Tree, folder: string): Promise<TestCommand[]> {
  for (const cwd of ancestorsOf(folder)) {
    const texts = await Promise.all(MAKEFILES.map((name) => tree.read(posix.join(cwd, name))));
    const target = rulesIn(texts.find(Boolean) ?? '')
      .flatMap(({ targets }) => targets)
      .find((name) => /^(?:tests?|check)$/.test(name));
    if (target) return [{ argv: ['make', target], cwd }];
  }
  return [];
}
