import type { Reading } from '../../failure/index.js';
import { unquoted } from '../../support/unquoted.js';
import { type AssertionNode, assertionsIn } from '../../syntax/assertions.js';
import { kindOf, literalValue, nudged } from '../../syntax/nodes.js';
import type { Node } from '../../syntax/parse.js';
import { literalsOf, testsIn } from '../../syntax/tests.js';
import type { Edit, TestOutline } from '../../verdict/fix-facts.js';
import { readIfSmall } from './changes.js';
import { readSource } from './languages.js';
import type { SplitFix } from './split.js';

/**
 * Edits that make the failing tests expect a wrong value, which they must then notice. Where the runner's
 * report does not show which literal is the expectation, `mayGuess` changes the assertion's later ones.
 */
export async function expectWrongValue(
  fix: SplitFix,
  failing: TestOutline[],
  { mayGuess }: { mayGuess: boolean },
): Promise<Edit[]> {
  const edits = failing
    .filter(({ kind }) => kind !== 'helper')
    .map(async ({ file: path, title, assertions: old }) =>
      readSource(fix.languages, { path, text: await readIfSmall(fix.after, path) }, (root, dialect) =>
        testsIn(root, dialect)
          .filter((test) => test.title === title)
          .flatMap((test) => {
            const assertions = assertionsIn(test.node, dialect);
            const failed = assertions[old.findIndex((assertion) => assertion.failed)] ?? assertions.at(-1);
            if (!failed || !assertsEquality(failed)) return [];
            const literals =
              failed.literals.length > 0 ? failed.literals : literalsOf(test, assertions, root);
            const known = literals.filter((literal) => otherValueOf(literal, fix.failure));
            const chosen =
              known.length > 0 || !mayGuess ? known : literals.slice(Math.floor(literals.length / 2));
            return chosen.map((literal) => ({
              path,
              start: literal.startIndex,
              end: literal.endIndex,
              text: otherValueOf(literal, fix.failure) ?? nudged(literal),
            }));
          }),
      ),
    );
  return (await Promise.all(edits)).flat();
}

/** A test that two things differ still passes when one of them changes. */
function assertsEquality({ node, strength }: AssertionNode): boolean {
  return (
    strength === 'exact' &&
    (node.type === 'if_statement' || !/\bnot\b|False|!/.test(node.text.replace(/^\w+!/, '')))
  );
}

/** For one of the two values that the runner compared, the other. Runners differ in which they call expected. */
function otherValueOf(literal: Node, { failures }: Reading): string | undefined {
  const own = literalValue(literal);
  const isNumber = kindOf(literal) === 'number';
  const other = failures
    .flatMap(({ values }) =>
      (values ? [values.expected, values.actual] : []).filter(
        (value, at, pair) => unquoted(pair[1 - at] ?? '') === own && unquoted(value) !== own,
      ),
    )
    .find((value) => (isNumber ? !Number.isNaN(Number(value)) : /^(["'])[^"'\\]*\1$/.test(value)));
  if (other === undefined || own === '' || own.startsWith('-') || kindOf(literal) === 'boolean')
    return undefined;
  return isNumber ? other : literal.text.replace(own, () => unquoted(other));
}
