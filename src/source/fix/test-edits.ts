import { without } from '../../support/collections.js';
import { rangeOf, spliced } from '../../syntax/parse.js';
import { testsIn } from '../../syntax/tests.js';
import type { FixFacts } from '../../verdict/fix-facts.js';
import { languageOf, readSource } from './languages.js';
import type { SplitFile, SplitFix } from './split.js';

/** A test that may keep the others from running. */
const FOCUSED = /^f(?:it|test)\b|[.{,]\s*only\b/;

/** What a fix does to its checks, where it touches nothing in them but whole tests. */
export async function testEditsOf(fix: SplitFix): Promise<FixFacts['testEdits']> {
  const checks = fix.files.filter(({ changesChecks }) => changesChecks);
  const edits = await Promise.all(checks.map((file) => editsIn(file, fix)));
  if (edits.length === 0 || edits.includes(undefined)) return undefined;
  if (edits.length === 1) return edits[0];
  return edits.includes('rewrites') ? 'rewrites' : 'adds';
}

async function editsIn(
  file: SplitFile,
  { languages, before: tree }: SplitFix,
): Promise<FixFacts['testEdits']> {
  const { path, before, after } = file;
  const isTestSource = languageOf(languages, path)?.testFile.test(path);
  if (file.changesChecks !== 'tests' || file.changesCode || !isTestSource || after === null) return undefined;
  const testsOf = (text: string | null) =>
    readSource(languages, { path, text }, (root, dialect) =>
      testsIn(root, dialect)
        .filter(({ kind }) => kind === 'test')
        .map(({ node, title }) => ({ ...rangeOf(node), title, text: node.text })),
    );
  const [old, now] = await Promise.all([testsOf(before), testsOf(after)]);
  const added = without(now, old, ({ text }) => text);
  const removed = without(old, now, ({ text }) => text);
  // In some languages, a second test of one name takes the place of the first.
  const isNamesake = ({ title }: { title: string }): boolean =>
    now.filter((test) => test.title === title).length > 1;
  if (added.some((test) => FOCUSED.test(test.text) || isNamesake(test))) return undefined;
  if (!tree.has(path)) return added.length > 0 ? 'adds' : undefined;
  const rest = (text: string, tests: typeof now): string =>
    spliced(
      text,
      tests.map((test) => ({ ...test, text: '' })),
    )
      .split('\n')
      .map((line) => line.trimEnd())
      .filter((line) => !/^\s*;?$/.test(line))
      .join('\n');
  if (before === null || rest(before, removed) !== rest(after, added)) return undefined;
  if (removed.length > 0) return 'rewrites';
  return now.slice(old.length).every((test) => added.includes(test)) ? 'appends' : 'adds';
}
