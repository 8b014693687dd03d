import type { Dialect } from './dialect.js';
import {
  argumentsOf,
  CALLS,
  CONDITIONALS,
  calleeOf,
  compactText,
  FUNCTIONS,
  LITERALS,
  literalValue,
  nodesIn,
} from './nodes.js';
import { ancestorsOf, contains, type Node } from './parse.js';

export type Strength = 'none' | 'presence' | 'partial' | 'exact';

export interface AssertionNode {
  node: Node;
  strength: Strength;
  /** Without those of its message. */
  literals: Node[];
}

/** The usual libraries, and helpers that are named as assertions are. */
const ASSERTS =
  /^(?:(?:self|this|Assert(?:ions)?)\.)?(?:(?:debug_)?assert|expect\b|require\.|verify|raises$|warns$|fail$|(?:check|must|should|ensure)(?:[A-Z_]|$))|^t\.(?!(?:test|plan|end|log|skip|todo|pass|comment|teardown|mock|before\w*|after\w*|[A-Z]\w*)\b)\w|\.(?:should\b|assert_)/;
const PRESENCE =
  /\b(?:toBeDefined|toBeTruthy|toBeInstanceOf|toBeTypeOf|not\.to(?:Be(?:Null|Undefined)|Throw)|exists?|isinstance|typeof|instanceof|isArray|is_(?:ok|some)|(?:assert|is)(?:Is)?(?:Not(?:None|Null|Empty)|Instance\w*)|assertDoesNotThrow|doesNotThrow|NotNil|NoError)\b|\bis not None\b|!==? ?(?:null|undefined)\b|\bto\.be\.an?\(|\bexpect\.any/;
const PARTIAL =
  /\b(?:toMatch(?:Object)?|toContain\w*|to(?:HaveLength|BeCloseTo|Be(?:Greater|Less)\w+)|approx|not|assert_not_called|assert_ne|never|\w*[nN]ot(?:Strict|Deep)*Equals?|assert(?:Almost|Greater|Less|Regex|In\b|NotIn\b)\w*|InDelta|[A-Z_]+_(?:NE|[GL][TE]|NEAR|WITHIN)|(?:isClose|close)To|is(?:Greater|Less|Between)\w*|[cC]ontains|includes?|match(?:es)?|starts_?[wW]ith|ends_?[wW]ith|abs|in|or)\b|[^-=]\s[<>]=?\s|!=|\|\|/;
const CATCHES = ['catch_clause', 'except_clause'];

/** The assertions in a test. One that is caught, or comes after a `return`, has no strength. */
export function assertionsIn(test: Node, dialect: Dialect): AssertionNode[] {
  const found: AssertionNode[] = [];
  for (const node of nodesIn(test, [...CALLS, 'assert_statement', 'if_statement'])) {
    const last = found.at(-1)?.node;
    // An expected exception holds whole statements, where any other assertion holds only its operands.
    if (last && contains(last, node) && last.type !== 'if_statement') continue;
    const assertion = assertionAt(node, dialect);
    if (assertion) found.push(isDisarmed(node, test) ? { ...assertion, strength: 'none' } : assertion);
  }
  return found;
}

function assertionAt(node: Node, dialect: Dialect): AssertionNode | undefined {
  if (node.type === 'if_statement') {
    const condition = dialect.failingCondition?.(node);
    if (!condition) return undefined;
    const operands = [node.childForFieldName('initializer'), condition].flatMap((part) =>
      part ? nodesIn(part, LITERALS) : [],
    );
    return { node, strength: strengthOfFailing(shapeOf(condition)), literals: operands };
  }
  if (node.type === 'assert_statement') {
    const [condition = node] = node.namedChildren;
    const strength =
      condition.type === 'tuple'
        ? 'none'
        : strengthOf(shapeOf(condition), compactText(condition).split(' == '));
    return { node, strength, literals: nodesIn(condition, LITERALS) };
  }
  const callee = calleeOf(node).replace(dialect.assertionLibrary ?? /^$/, '');
  if (!ASSERTS.test(callee) && !dialect.assertion?.test(callee)) return undefined;
  const isIdle =
    /^expect$/.test(callee) && node.parent?.type === 'expression_statement' && argumentsOf(node).length === 1;
  const subject = /^(?:expect|assertThat)\((.*)\)\.(?:to|is)[\w.]*$/s.exec(callee)?.[1];
  const own =
    node.type === 'macro_invocation'
      ? node.text.replace(/^[^(]*\(|\)$/g, '').split(/,(?![^()]*\))/)
      : argumentsOf(node).map(({ text }) => text);
  const operands = [...(subject === undefined ? [] : [subject]), ...own].map((text) =>
    text.replace(/\s+/g, ''),
  );
  return {
    node,
    strength: isIdle ? 'none' : strengthOf(shapeOf(node), operands),
    literals: nodesIn(node, LITERALS).filter((literal) => !isMessage(literal)),
  };
}

function strengthOf(shape: string, [first, second]: string[]): Strength {
  const isConstant = (operand: string | undefined): boolean => /^(?:true|True|\d+)$/.test(operand ?? '');
  const isTautology = second === undefined ? isConstant(first) : first === second;
  if (isTautology || /(?:\|\| ?true|\bor True)\b/.test(shape)) return 'none';
  if (PRESENCE.test(shape)) return 'presence';
  // `assert not done()` and `assertNotIn` differ: the first is as exact as a truth value can be.
  return PARTIAL.test(shape.replace(/^not /, '')) ? 'partial' : 'exact';
}

/** For a condition that must not hold, so `!=` is the exact one. */
function strengthOfFailing(shape: string): Strength {
  if (/&& ?false\b|\bfalse ?&&|^\(?false\)?$/.test(shape)) return 'none';
  if (/^\(?err != nil\)?$|^\(?(?!err\b)\w+ == nil\)?$/.test(shape)) return 'presence';
  return /\s[<>]=?\s|&&|Contains|HasPrefix|HasSuffix|\s===?\s(?!nil)/.test(shape) ? 'partial' : 'exact';
}

/** The text without what its strings say. */
function shapeOf(node: Node): string {
  return compactText(node).replace(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/g, '""');
}

/** A format string is there for the reader of a failure. */
function isMessage(literal: Node): boolean {
  return /%[-+#]?[vdsqT]|\{[\w:?#]*\}/.test(literalValue(literal)) && /\s/.test(literal.text);
}

function isDisarmed(assertion: Node, test: Node): boolean {
  const around = ancestorsOf(assertion).filter((node) => contains(test, node) && node.id !== test.id);
  const isCaught = (node: Node): boolean =>
    node.type === 'try_statement' &&
    node.namedChildren.some(
      (clause) =>
        CATCHES.includes(clause.type) &&
        !contains(clause, assertion) &&
        !/\b(?:throw|raise|assert|expect|fail)/.test(clause.text),
    );
  const isExpectedToFail = (node: Node): boolean =>
    node.type === 'with_statement' &&
    /raises\(AssertionError|suppress\(/.test(node.firstNamedChild?.text ?? '');
  const isNeverTrue = (node: Node): boolean =>
    CONDITIONALS.includes(node.type) &&
    /^\(?(?:false|False|0)\b/.test(node.childForFieldName('condition')?.text ?? '');
  const followsReturn = (node: Node): boolean =>
    !FUNCTIONS.includes(node.type) &&
    node.namedChildren.some(
      (statement) => statement.endIndex <= assertion.startIndex && /^return\b/.test(statement.text),
    );
  return around.some(
    (node) => isCaught(node) || isExpectedToFail(node) || isNeverTrue(node) || followsReturn(node),
  );
}
