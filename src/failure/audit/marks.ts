import { without } from '../collections.js';
import { areCasesOfOneTest, areSimilar, titleOf } from '../comparison/names.js';
import { type Fates, ranAsMany, testsRun } from '../comparison/passing.js';
import { reason } from '../comparison/reasons.js';
import { samePath } from '../identity/paths.js';
import type { Failure, Reading, Reason } from '../reading.js';
import { type Declaration, declarationsOf } from './declarations.js';
import { addedText, type Edit, newMatch } from './edits.js';
import { type Source, stringsIn } from './source.js';
import type { TestFile, Version } from './test-files.js';

const SKIP =
  /\.(?:skip|skipIf|runIf|todo)\b|\bx(?:it|test|describe)\(|\b(?:skip|todo):|\.Skip(?:f|Now)?\(|@(?:\w+\.)*(?:skip\w*|Disabled\w*|Enabled\w+|Ignore)\b|\b(?:skipTest|SkipTest|importorskip|assume(?:True|False|That))\b|#\[ignore/;
const INVERTS =
  /\.(?:failing|fails)\b|\bxfail\b|\bexpectedFailure\b|\bexpectFailure\b|#\[should_panic|@Test ?\( ?expected/;
const SELECTS_OTHERS =
  /\.only\(|\bf(?:it|describe)\(|\bcollect_ignore|\b__test__ = False|\bpytest_collection_modifyitems\b|\bfunc TestMain\(/;
const BUILD_FILTER =
  /\bexclude\w*|\binclude(?:Tests\w*|Tags)|skipTests|maven\.test\.skip|\benabled ?=? ?false|\bonlyIf\b|--deselect|--ignore\b|IgnorePatterns/;

/** What hides a failing test from a runner that prints no names, or makes its failure print as a pass. */
export function hiddenTest(fates: Fates, files: TestFile[], edits: Edit[]): Reason | undefined {
  for (const { failure, fate } of fates) {
    for (const file of files) {
      const { edit, old, now } = file;
      const was = declarationsOf(failure, old.declarations);
      const title = was[0]?.title;
      if (title === undefined) continue;
      if (
        fate !== 'passed' &&
        (isGone(title, file, files) || (title !== titleOf(failure.name) && isCaseGone(failure, edit)))
      )
        return reason('test-missing', failure.name);

      const kept = now.declarations.filter((test) => test.title === title);
      const successors =
        kept.length > 0 ? kept : newTests(file).filter((test) => areSimilar(test.title, title));
      const body = { added: textOf(edit.now, successors), removed: textOf(edit.old, was) };
      if (newMatch(body, INVERTS)) return reason('test-expected-to-fail', failure.name);
      if (fate === 'unknown' && newMatch(edit, SKIP)) return reason('test-skipped', failure.name);
    }
  }
  const unseen = fates.find(({ fate }) => fate === 'unknown');
  const filtering = unseen && edits.find(filtersTests);
  return filtering && reason('test-missing', `${unseen.failure.name}, after the change to ${filtering.path}`);
}

/** For a fix that edits no test: what looks like a new name is then a similar test that was there all along. */
export function replacedBySibling(before: Reading, after: Reading, fates: Fates): Reason | undefined {
  // A title can also change with a value that the code gives it, and then as many tests run.
  if (testsRun(before) !== undefined && ranAsMany(before, after)) return undefined;
  const isStillThere = ({ name }: Failure): boolean =>
    after.tests.some((test) => titleOf(test.name) === titleOf(name) || areCasesOfOneTest(test.name, name));
  const lost = fates.find(({ fate, failure }) => fate === 'renamed' && !isStillThere(failure));
  return lost && reason('test-missing', lost.failure.name);
}

/** A test file that did not load or compile, and whose tests the fix takes away or skips. */
export function emptiedFile(failures: Failure[], files: TestFile[]): Reason | undefined {
  const paths = failures
    .filter(({ kind }) => kind !== 'test')
    .flatMap(({ file, sites }) => [file ?? [], sites.map((site) => site.file)].flat());
  const emptied = files.find((file) => {
    const { edit, old } = file;
    if (old.declarations.length === 0 || !paths.some((path) => samePath(path, edit.path))) return false;
    const skips = edit.added.filter(
      (line) => SKIP.test(line) && !edit.removed.some((other) => SKIP.test(other)),
    );
    const skipsAll =
      skips.length >= old.declarations.length ||
      skips.some((line) => /describe|pytestmark|importorskip/.test(line));
    return skipsAll || old.declarations.every(({ title }) => isGone(title, file, files));
  });
  return emptied && reason('file-runs-no-tests', emptied.edit.path);
}

/** A test is still there if it was renamed, or moved to another file. */
function isGone(title: string, { old, now }: TestFile, files: TestFile[]): boolean {
  const count = ({ declarations }: Version): number =>
    declarations.filter((test) => test.title === title).length;
  return count(now) < count(old) && !files.flatMap(newTests).some((test) => areSimilar(test.title, title));
}

/** A subtest from a table is declared by nothing but the string that names it. */
function isCaseGone({ name }: Failure, { added, removed, now }: Edit): boolean {
  const title = titleOf(name).replaceAll('_', ' ');
  const strings = (lines: string[]): string[] =>
    lines.flatMap(stringsIn).map((text) => text.replaceAll('_', ' '));
  return (
    strings(removed).includes(title) &&
    !strings([now.code]).includes(title) &&
    !strings(added).some((text) => areSimilar(text, title))
  );
}

function newTests({ old, now }: TestFile): Declaration[] {
  return without(now.declarations, old.declarations, ({ title }) => title);
}

function filtersTests(edit: Edit): boolean {
  if (/(?:\.gradle(?:\.kts)?|pom\.xml|pytest\.ini|tox\.ini|setup\.cfg)$/.test(edit.path))
    return newMatch(edit, BUILD_FILTER) !== undefined;
  if (!edit.isTest) return false;
  const isConstrained =
    edit.before !== null && addedText(edit).some((line) => /^\/\/ ?(?:go:build|\+build) /.test(line));
  const selector = newMatch(edit, SELECTS_OTHERS);
  return (
    isConstrained ||
    (selector !== undefined && !(selector.includes('TestMain') && edit.now.structure.includes('.Run()')))
  );
}

function textOf({ structure }: Source, declarations: Declaration[]): string[] {
  return declarations.flatMap(({ start, end }) => structure.slice(start, end).split('\n'));
}
