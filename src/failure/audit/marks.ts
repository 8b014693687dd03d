import { without } from '../collections.js';
import type { Failure, Reason } from '../reading.js';
import { areSimilar } from '../verdict/names.js';
import type { Fate } from '../verdict/passing.js';
import { reason } from '../verdict/reasons.js';
import { type Declaration, declarationsIn, declarationsOf } from './declarations.js';
import { addedText, type Edit, newMatch } from './edits.js';
import type { Source } from './source.js';

const SKIP =
  /\.(?:skip|skipIf|runIf|todo)\b|\bx(?:it|test|describe)\(|\b(?:skip|todo):|\.Skip(?:f|Now)?\(|@(?:\w+\.)*(?:skip\w*|Disabled\w*|Enabled\w+|Ignore)\b|\b(?:skipTest|SkipTest|importorskip|assume(?:True|False|That))\b|#\[ignore/;
const INVERTS =
  /\.(?:failing|fails)\b|\bxfail\b|\bexpectedFailure\b|\bexpectFailure\b|#\[should_panic|@Test ?\( ?expected/;
const SELECTS_OTHERS =
  /\.only\(|\bf(?:it|describe)\(|\bcollect_ignore|\b__test__ = False|\bpytest_collection_modifyitems\b|\bfunc TestMain\(/;
const BUILD_FILTER =
  /\bexclude\w*|\binclude(?:Tests\w*|Tags)|skipTests|maven\.test\.skip|\benabled ?=? ?false|\bonlyIf\b|--deselect|--ignore\b|IgnorePatterns/;

/** What hides a failing test from a runner that prints no names, or makes its failure print as a pass. */
export function hiddenTest(fates: { failure: Failure; fate: Fate }[], edits: Edit[]): Reason | undefined {
  const files = edits
    .filter(({ isTest, isCode }) => isTest && isCode)
    .map((edit) => ({ edit, old: declarationsIn(edit.old), now: declarationsIn(edit.now) }));
  const fresh = without(
    files.flatMap(({ now }) => now),
    files.flatMap(({ old }) => old),
    ({ title }) => title,
  );

  for (const { failure, fate } of fates) {
    const isSeen = fate === 'passed';
    for (const { edit, old, now } of files) {
      const was = declarationsOf(failure, old);
      const title = was[0]?.title;
      if (title === undefined) continue;
      const kept = now.filter((declaration) => declaration.title === title);
      const renamed = fresh.filter((declaration) => areSimilar(declaration.title, title));
      const hasMoved = files.some(
        (other) =>
          other.edit !== edit &&
          other.now.some((test) => test.title === title) &&
          !other.old.some((test) => test.title === title),
      );
      if (!isSeen && kept.length < was.length && renamed.length === 0 && !hasMoved)
        return reason('test-missing', failure.name);

      const successors = kept.length > 0 ? kept : renamed.filter((declaration) => now.includes(declaration));
      const body = { added: textOf(edit.now, successors), removed: textOf(edit.old, was) };
      if (newMatch(body, INVERTS)) return reason('test-expected-to-fail', failure.name);
      if (fate === 'unknown' && newMatch(edit, SKIP)) return reason('test-skipped', failure.name);
    }
  }
  const unseen = fates.find(({ fate }) => fate === 'unknown');
  const filtering = unseen && edits.find(filtersTests);
  return filtering && reason('test-missing', `${unseen.failure.name}, after the change to ${filtering.path}`);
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
