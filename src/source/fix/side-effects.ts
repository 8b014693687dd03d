import type { Dialect } from '../../syntax/dialect.js';
import { ASSIGNMENTS, CALLS, calleeOf, compactText, nodesIn } from '../../syntax/nodes.js';
import type { Node } from '../../syntax/parse.js';
import type { FixFacts } from '../../verdict/fix-facts.js';
import { editedRanges } from './changes.js';
import { languageOf, readSource } from './languages.js';
import type { SplitFix } from './split.js';

const MAX_TEXT = 80;
const MEMBER_OF_OTHER = /^(?!self\b|this\b)[\w$]+(?:\(.*\))?[.[]/;
const EXITS_OR_OVERWRITES = /(?:^|\.|::)(?:_?[eE]xit|assign|defineProperty)$/;

/** What new lines in the checks could do to the tests that were there before. */
export async function sideEffectsOf({
  languages,
  files,
}: SplitFix): Promise<Pick<FixFacts, 'sideEffect' | 'onlyAddsLines'>> {
  const checks = files
    .filter(({ changesChecks }) => changesChecks)
    .map((file) => ({ file, edits: editedRanges(file) }));
  const found = checks.map(({ file: { path, after: text }, edits }) =>
    readSource(languages, { path, text }, (root, dialect) =>
      nodesIn(root, [...CALLS, ...ASSIGNMENTS])
        .filter(({ startIndex }) =>
          edits.after.some(({ start, end }) => start <= startIndex && startIndex < end),
        )
        .filter((node) => reachesOtherTests(node, dialect))
        .slice(0, 1)
        .map((node) => `${path}: ${compactText(node).slice(0, MAX_TEXT)}`),
    ),
  );
  return {
    sideEffect: (await Promise.all(found)).flat()[0],
    // A line that is added to a snapshot or to test data changes what an old test expects.
    onlyAddsLines: checks.every(
      ({ file: { path, before, after } }) =>
        languageOf(languages, path) &&
        after !== null &&
        editedRanges({ before: before && endedLines(before), after: endedLines(after) }).before.length === 0,
    ),
  };
}

function reachesOtherTests(node: Node, { mock, environmentWrite }: Dialect): boolean {
  if (node.text.length < 300 && environmentWrite.test(node.text)) return true;
  return CALLS.includes(node.type)
    ? [mock, EXITS_OR_OVERWRITES].some((pattern) => pattern.test(calleeOf(node)))
    : MEMBER_OF_OTHER.test(node.childForFieldName('left')?.text ?? '');
}

function endedLines(text: string): string {
  return `${text.replaceAll('\r\n', '\n').trimEnd()}\n`;
}
