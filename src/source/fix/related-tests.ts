import { posix } from 'node:path';
import type { RelatedTests } from '../../verdict/evidence.js';
import { filesMentioning } from '../mentions.js';
import { isDocumentation } from './check-paths.js';
import { languageOf } from './languages.js';
import type { SplitFix } from './split.js';
import { mainSelection, selectionsOf } from './test-selection.js';

const MAX_ROUNDS = 8;

/** The test files that can reach what the fix changes, and that the command does not run. Null if there are none. */
export async function findRelatedTests(fix: SplitFix): Promise<RelatedTests | null> {
  const { languages, after, before, checkingScripts, command } = fix;
  const selections = [before, after].flatMap((tree) => selectionsOf(fix, tree));
  const covered = new Set([
    ...selections.flatMap((selection) => selection.covered),
    ...checkingScripts,
    ...command.namedFiles,
  ]);
  const isTestFile = (path: string): boolean => languages.some(({ testFile }) => testFile.test(path));
  const known =
    selections.length > 0
      ? selections.flatMap((selection) => selection.known)
      : after.paths.filter(isTestFile);
  const left = [...new Set(known)].filter((path) => !covered.has(path));
  if (left.length === 0) return null;
  const reached = await reachingFiles(fix);
  const withTests = mainSelection(fix, after)?.stage.runner?.runner.selectsAll
    ? await filesMentioning(after, ['test', 'Test'])
    : left;
  const files = left.filter((path) => (!reached || reached.has(path)) && withTests.includes(path));
  if (files.length === 0) return null;
  return { files: mainSelection(fix, after) ? files : [] };
}

/**
 * Follows names back from the changed files. A name that is only mentioned counts too, so this errs toward
 * more tests. Null when any file may reach them.
 */
async function reachingFiles({ languages, files, after }: SplitFix): Promise<Set<string> | null> {
  const changed = files.map(({ path }) => path).filter((path) => !isDocumentation(path));
  if (
    files.some(
      ({ path, changesChecks }) =>
        changesChecks === 'settings' || languages.some(({ manifest }) => manifest.test(path)),
    )
  )
    return null;
  if (changed.length === 0) return files.length === 0 ? null : new Set();
  const reached = new Set(changed);
  let frontier = changed;
  for (let round = 0; frontier.length > 0; round++) {
    const names = frontier.map((path) => {
      const language = languageOf(languages, path);
      return language ? language.namesOf(path) : [posix.basename(path)];
    });
    if (round === MAX_ROUNDS || names.includes(null)) return null;
    const mentioning = (
      await filesMentioning(
        after,
        names.flatMap((each) => each ?? []),
      )
    ).filter((path) => languageOf(languages, path));
    // A data file that no source names is found by a pattern, from anywhere.
    if (round === 0 && mentioning.length === 0 && changed.some((path) => !languageOf(languages, path)))
      return null;
    const folders = new Set(frontier.map((path) => posix.dirname(path)));
    const isTest = (path: string): boolean => Boolean(languageOf(languages, path)?.testFile.test(path));
    frontier = mentioning.filter((path) => !reached.has(path) && !isTest(path));
    for (const path of [
      ...mentioning,
      ...after.paths.filter((each) => isTest(each) && folders.has(posix.dirname(each))),
    ])
      reached.add(path);
  }
  return reached;
}
