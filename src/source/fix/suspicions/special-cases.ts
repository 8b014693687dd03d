// Code that answers for the failing test's very input. An edge case also compares with a value of its test,
// so what tells them apart is how particular the value is, and whether the answer is simply written down.
import {
  CALLS,
  CONDITIONALS,
  calleeOf,
  enclosingFunction,
  kindOf,
  LITERALS,
  literalValue,
  nodesIn,
  nudged,
  signatureOf,
} from '../../../syntax/nodes.js';
import { ancestorsOf, contains, type Node } from '../../../syntax/parse.js';
import { type EditedSource, type Finder, type Sign, signAt } from './new-code.js';

const WRAPPERS =
  /^(?:tuple|list|set|array|parenthesized_expression|unary_\w+|tuple_\w+|argument_list|arguments|expression_list|\w*pattern|negative_literal|literal_\w+|composite_literal|new_expression|reference_expression)$/;
const CASES = [
  'switch_case',
  'expression_case',
  'switch_label',
  'match_arm',
  'case_clause',
  'case_statement',
];
const ENTRIES = ['pair', 'keyed_element'];
const TABLE_PARTS = /^(?:object|dictionary|pair|keyed_element)$/;
const COMPARES =
  /(?:equals|Equal|DeepEqual|includes|contains|Contains|starts_?[wW]ith|HasPrefix|\bis|\bhas|str\w*cmp|memcmp)$/;
const DECLARATIONS = ['variable_declarator', 'assignment', 'const_spec', 'var_spec', 'const_item'];
const WELL_KNOWN = /^(?:0\.0\.0\.0|127\.0\.0\.1|[1-5]0\d|41\d|42\d|36[056]|3600|86400|10+|\d\.0)$/;

interface Comparison {
  literal: Node;
  /** The expression, case or table entry that compares with it. */
  node: Node;
}

/** `values` are the literals of the failing tests, and the wrong values that they got. */
export function specialCases(values: Set<string>): Finder {
  return (source) => {
    const { path, nodes } = source;
    const comparisons = nodes
      .filter(({ type }) => LITERALS.includes(type))
      .flatMap((literal) => comparisonsWith(literal, source));
    const branches = new Map(
      comparisons.map(({ node }) => branchOf(node)).map((branch) => [branch.id, branch]),
    );
    const cases = [...branches.values()].flatMap((branch): Sign[] => {
      const compared = comparisons.filter(({ node }) => branchOf(node).id === branch.id);
      const pinned = compared.filter(
        ({ literal }) => values.has(literalValue(literal)) && !isTrivial(literal),
      );
      const isSuspect =
        pinned.length > 0
          ? isForTestAlone(branch, compared, pinned, values)
          : writesDownAnswer(branch, values);
      if (!isSuspect || extendsOldChoice(branch, source)) return [];
      const keys = pinned.length > 0 ? pinned : compared;
      return [
        signAt(
          'special-case',
          path,
          branch,
          keys.map(({ literal }) => [literal, nudged(literal)]),
        ),
      ];
    });
    return [
      ...cases,
      ...nodes
        .filter((node) => isConstantAnswer(node, values))
        .map((node) => signAt('constant-answer', path, node)),
    ];
  };
}

function isForTestAlone(
  branch: Node,
  compared: Comparison[],
  pinned: Comparison[],
  values: Set<string>,
): boolean {
  if (pinned.some(({ literal }) => isParticular(literal))) return true;
  const isOfPlainName = ({ node }: Comparison): boolean =>
    !/[%*/]|\w\(\w|typeof|startsWith/i.test(node.text.replace(/"[^"]*"|'[^']*'/g, '')) ||
    !/binary|comparison/.test(node.type);
  const coversMore = compared.some(({ literal }) => !values.has(literalValue(literal)));
  if (coversMore || !pinned.every(isOfPlainName)) return false;
  const answer = answerOf(branch);
  const written = answer
    ? nodesIn(answer, LITERALS).filter((literal) => !compared.some((each) => each.literal.id === literal.id))
    : [];
  const returnsConstant =
    answer !== undefined &&
    written.length > 0 &&
    !/\b(?:throw|raise|panic|Err|errors|Errorf)\b/.test(answer.text) &&
    usesNoVariable(answer);
  const pinsSeveralNumbers =
    pinned.filter(({ literal }) => kindOf(literal) === 'number').length > 1 &&
    !/\|\||\bor\b|\bin\b/.test(branch.childForFieldName('condition')?.text ?? '||');
  const isExpected =
    written.every((literal) => values.has(literalValue(literal))) &&
    written.some(
      (literal) => kindOf(literal) !== 'boolean' || kindOf(pinned[0]?.literal ?? literal) === 'number',
    );
  return pinsSeveralNumbers || (returnsConstant && isExpected);
}

/** Whatever the condition tests, such as the input's length, its answer is the test's particular number. */
function writesDownAnswer(branch: Node, values: Set<string>): boolean {
  const answer = CONDITIONALS.includes(branch.type) ? answerOf(branch) : undefined;
  const [literal] =
    answer && /^\{?\s*(?:return )?-?[\d.]+;?\s*\}?$/.test(answer.text) ? nodesIn(answer, LITERALS) : [];
  const comparesCount = /(?<!!)== ?(?:[2-9]|\d\d)/.test(branch.text);
  return literal !== undefined && comparesCount && isParticular(literal) && values.has(literalValue(literal));
}

function comparisonsWith(literal: Node, { nodes }: EditedSource): Comparison[] {
  const comparing = (operand: Node): Node | undefined => {
    const node = ancestorsOf(operand).find(({ type }) => !WRAPPERS.test(type));
    const call = node && /member|field|attribute|selector/.test(node.type) ? node.parent : node;
    if (!node || !call) return undefined;
    if (CALLS.includes(call.type)) return COMPARES.test(calleeOf(call)) ? call : undefined;
    if (ENTRIES.includes(node.type))
      return contains(node.firstNamedChild ?? node, operand) && mayBeLookedUp(node) ? node : undefined;
    if (CASES.includes(node.type)) return contains(node.firstNamedChild ?? node, operand) ? node : undefined;
    return /binary|comparison/.test(node.type) &&
      node.children.some(({ type }) => /^(?:[=!]==?|in)$/.test(type))
      ? node
      : undefined;
  };
  const constant = DECLARATIONS.includes(literal.parent?.type ?? '')
    ? literal.parent?.firstNamedChild?.text
    : undefined;
  const uses = /^[A-Z_]/.test(constant ?? '')
    ? nodes.filter(({ type, text }) => type === 'identifier' && text === constant)
    : [];
  return [literal, ...uses].flatMap((operand) => comparing(operand) ?? []).map((node) => ({ literal, node }));
}

/** A table that a function builds and never indexes is its result, and the keys are no inputs. */
function mayBeLookedUp(entry: Node): boolean {
  const owner = enclosingFunction(entry);
  const holder = ancestorsOf(entry).find(({ type }) => !WRAPPERS.test(type) && !TABLE_PARTS.test(type));
  if (!owner || !holder) return true;
  if (holder.id === owner.id || holder.type === 'return_statement') return false;
  if (CALLS.includes(holder.type)) return /Map$|entries$|freeze$|^dict$/.test(calleeOf(holder));
  const name = (holder.childForFieldName('name') ?? holder.childForFieldName('left'))?.text ?? '';
  if (!/^\w+$/.test(name)) return true;
  // Any use but to fill it or to return it.
  return owner.text.split(new RegExp(String.raw`(?<!return )\b${name}\b(?!\[["'])`)).length > 2;
}

function branchOf(comparison: Node): Node {
  if (comparison.type === 'switch_label') return comparison.parent ?? comparison;
  if ([...CASES, ...ENTRIES].includes(comparison.type)) return comparison;
  const around = ancestorsOf(comparison).find(
    ({ type }) => CONDITIONALS.includes(type) || /statement$|block$/.test(type),
  );
  return around && (CONDITIONALS.includes(around.type) || around.type === 'return_statement')
    ? around
    : (comparison.parent ?? comparison);
}

function answerOf(branch: Node): Node | undefined {
  if (branch.type === 'conditional_expression' && !branch.childForFieldName('consequence'))
    return branch.firstNamedChild ?? undefined;
  const answer =
    branch.childForFieldName('consequence') ??
    (CONDITIONALS.includes(branch.type) ? null : branch.lastNamedChild);
  const isValue =
    !/^(?:if_statement|elif_clause)$/.test(branch.type) || /^\{?\s*return\b/.test(answer?.text ?? '');
  return (isValue && answer) || undefined;
}

/** Types and constructors are named with a capital. */
function usesNoVariable(answer: Node): boolean {
  return nodesIn(answer, ['identifier']).every(
    (name) => /^[A-Z]/.test(name.text) || /^[(!]/.test(name.nextSibling?.text ?? ''),
  );
}

/** One more case in a table, a switch or a chain of comparisons that was there before. */
function extendsOldChoice(branch: Node, { isEdited, oldText }: EditedSource): boolean {
  const isOld = (node: Node | null | undefined): boolean => Boolean(node) && !isEdited(node as Node);
  if (!CONDITIONALS.includes(branch.type))
    return (
      !/statement$|binary|operator/.test(branch.type) &&
      (branch.parent?.namedChildren ?? []).some(
        (other) =>
          other.type === branch.type &&
          other.id !== branch.id &&
          (isOld(other) || oldText.includes(other.text)),
      )
    );
  const shapeOf = (condition: Node | null): string | undefined =>
    condition?.text.replace(/"[^"]*"|'[^']*'|\b\d+/g, '#');
  const shape = shapeOf(branch.childForFieldName('condition'));
  const others = nodesIn(enclosingFunction(branch) ?? branch, CONDITIONALS).map((other) =>
    other.childForFieldName('condition'),
  );
  return others.some(
    (condition) =>
      isOld(condition) &&
      shapeOf(condition) === shape &&
      /#/.test(shape ?? '') &&
      !/[=!]=+ ?[01]\b/.test(condition?.text ?? ''),
  );
}

/** A function that takes arguments, and starts by returning what the test expects. */
function isConstantAnswer(node: Node, values: Set<string>): boolean {
  const parameters = (signatureOf(node) ?? node)
    .childForFieldName('parameters')
    ?.namedChildren.filter(({ text }) => !/^&?(?:mut )?(?:self|cls|void)$/.test(text));
  const body =
    parameters?.length || node.childForFieldName('parameter') ? node.childForFieldName('body') : null;
  // A callback may well give a constant, and a function with a name seldom does.
  const isNamedExpression =
    LITERALS.includes(body?.type ?? '') && /declarator|assignment/.test(node.parent?.type ?? '');
  const statements = body && /block$|^compound_statement$/.test(body.type) ? body.namedChildren : [];
  const first = isNamedExpression
    ? body
    : statements.find(({ type, text }) => !/comment/.test(type) && !/^"""/.test(text));
  const statement = first?.type === 'statement_list' ? first.firstNamedChild : first;
  if (!statement || !(/^return\b/.test(statement.text) || LITERALS.includes(statement.type))) return false;
  const literals = nodesIn(statement, LITERALS);
  const isPlain = nodesIn(statement, ['identifier', 'this', 'self']).length === 0;
  return (
    isPlain &&
    literals.some((literal) => !isTrivial(literal)) &&
    literals.every((literal) => values.has(literalValue(literal)))
  );
}

function isTrivial(literal: Node): boolean {
  const value = literalValue(literal);
  return kindOf(literal) === 'string'
    ? value.replace(/\\./g, '.').trim().length < 2
    : /^(?:-?[01]|2|true|false)$/.test(value);
}

/** A date, an amount or a phrase: too particular to be a boundary or a keyword. */
function isParticular(literal: Node): boolean {
  const value = literalValue(literal);
  if (WELL_KNOWN.test(value)) return false;
  if (kindOf(literal) === 'string')
    return value.length >= 4 && /^\W?\d|\w \w.*\d|\d.*\w \w|@\w+\./.test(value);
  const size = Math.abs(Number(value));
  return (
    value.replace(/\D/g, '').length >= 3 &&
    ![size, size + 1].some((each) => Number.isInteger(Math.log2(each))) &&
    !/\de|^0x/.test(literal.text)
  );
}
