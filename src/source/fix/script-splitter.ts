import type { Splitter } from '../../ecosystems/testing.js';
import { assertionsIn } from '../../syntax/assertions.js';
import type { Dialect } from '../../syntax/dialect.js';
import { COMMENTS, FUNCTIONS, nameOfFunction, namesIn, nodesIn } from '../../syntax/nodes.js';
import { type Grammar, type Node, rangeOf, withSyntax } from '../../syntax/parse.js';
import { type Regions, withChecksOf } from '../../syntax/regions.js';

const CLASSES = ['class_declaration', 'class_definition'];
const IMPORT =
  /^(?:import|from|package|use)\b|^#!|^["']use strict|^(?:const|let|var) [^=]+= ?(?:require\(|await import\()/;
const DECLARED_NAME = /^(?:export )?(?:(?:const|let|var) )?(\w+)(?::[^=]+)? ?=(?!=)/;

/**
 * For a file that defines code and then asserts on it. Its imports, the functions and classes that assert
 * nothing, and the constants that those use are code. The rest is checks.
 */
export function scriptSplitter(grammar: Grammar, dialect: Dialect): Splitter {
  const regionsOf = (text: string): Promise<Regions> =>
    withSyntax(grammar, text, (root) => ({ text, checks: checksIn(root, dialect) }));
  return {
    holds: 'tests',
    combine: async (checks, code) => withChecksOf(await regionsOf(checks), await regionsOf(code)),
    testsIn: async (text) => (await regionsOf(text)).checks,
  };
}

function checksIn(root: Node, dialect: Dialect): Regions['checks'] {
  const isCheck = (node: Node): boolean =>
    /^(?:test|main$|check|assert|expect)/.test(nameOfFunction(node) ?? '') || assertsOnValues(node, dialect);
  const statements = root.namedChildren.filter(
    ({ type, text }) => !COMMENTS.includes(type) && !IMPORT.test(text),
  );
  const classes = statements.filter((statement) => CLASSES.includes(definedIn(statement)?.type ?? ''));
  const code = statements.filter(
    (statement) =>
      classes.includes(statement) || (!isCheck(definedIn(statement) ?? statement) && definedIn(statement)),
  );
  const used = new Set(code.flatMap(namesIn));
  const methods = classes.flatMap((each) => nodesIn(each, FUNCTIONS)).filter(isCheck);
  return [
    ...methods.map((method) => ({ ...rangeOf(method), key: nameOfFunction(method) ?? '' })),
    ...statements
      .filter(
        (statement) => !code.includes(statement) && !used.has(DECLARED_NAME.exec(statement.text)?.[1] ?? ''),
      )
      .map(rangeOf),
  ];
}

/** A function's own guard against a bad argument is code. */
function assertsOnValues(method: Node, dialect: Dialect): boolean {
  return assertionsIn(method, dialect).some(({ node }) => node.type !== 'if_statement');
}

/** The function or class that a statement defines, behind any export, decorator or assignment. */
function definedIn(statement: Node): Node | undefined {
  for (let node: Node | null = statement; node && !/call/.test(node.type); node = node.lastNamedChild) {
    if ([...FUNCTIONS, ...CLASSES].includes(node.type)) return node;
    if (!/export|decorated|declaration|declarator|expression_statement|assignment/.test(node.type)) break;
  }
  return undefined;
}
