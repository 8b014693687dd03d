// The grammars name most things alike, so these serve every language.
import { ancestorsOf, type Node } from './parse.js';

export const CALLS = ['call', 'call_expression', 'method_invocation', 'macro_invocation'];
export const ASSIGNMENTS = ['assignment', 'assignment_expression', 'assignment_statement'];
export const FUNCTIONS = [
  ...['function_declaration', 'function_definition', 'function_item', 'generator_function_declaration'],
  ...['method_declaration', 'method_definition', 'arrow_function', 'function_expression'],
];
export const CONDITIONALS = [
  'if_statement',
  'if_expression',
  'elif_clause',
  'ternary_expression',
  'conditional_expression',
];
export const COMMENTS = ['comment', 'line_comment', 'block_comment'];
const STRINGS = [
  'string',
  'template_string',
  'string_literal',
  'raw_string_literal',
  'interpreted_string_literal',
];
const CHARACTERS = ['char_literal', 'character_literal', 'rune_literal'];
const NUMBERS = [
  ...['number', 'number_literal', 'integer', 'float', 'int_literal', 'float_literal', 'integer_literal'],
  ...['decimal_integer_literal', 'decimal_floating_point_literal', 'hex_integer_literal'],
];
const BOOLEANS = ['true', 'false', 'boolean_literal'];
export const LITERALS = [...STRINGS, ...CHARACTERS, ...NUMBERS, ...BOOLEANS];
const NAMES = ['identifier', 'property_identifier', 'field_identifier'];

export type LiteralKind = 'string' | 'number' | 'boolean';

/** The named nodes of these types. A keyword can share its type's name, as TypeScript's `string` does. */
export function nodesIn(root: Node, types: string[]): Node[] {
  return root.descendantsOfType(types).filter((node) => node.isNamed);
}

export function kindOf({ type }: Node): LiteralKind {
  return NUMBERS.includes(type) ? 'number' : BOOLEANS.includes(type) ? 'boolean' : 'string';
}

/** What a literal says, however it is quoted or typed. */
export function literalValue(literal: Node): string {
  const { text } = literal;
  if (kindOf(literal) === 'boolean') return text.toLowerCase();
  if (kindOf(literal) === 'string')
    return /^[a-zA-Z]{0,3}#*("""|'''|["'`])([\s\S]*)\1#*$/.exec(text)?.[2] ?? text;
  const digits = text.replaceAll('_', '').replace(/^(?!0x)(.*?)(?:[iuf]\d+|[iu]size|[lLnfFdD])$/, '$1');
  const isNegated = literal.previousSibling?.type === '-' && !literal.previousSibling.previousNamedSibling;
  return `${isNegated ? '-' : ''}${Number.isNaN(Number(digits)) ? digits : Number(digits)}`;
}

/** The text of a literal of the same type with a slightly different value. */
export function nudged(literal: Node): string {
  const { text } = literal;
  if (kindOf(literal) === 'boolean') return { true: 'false', false: 'true', True: 'False' }[text] ?? 'True';
  const otherDigit = (digit: string): string => (digit === '9' ? '8' : String(Number(digit) + 1));
  if (kindOf(literal) === 'number') return text.replace(/\d(?=(?:_?[a-zA-Z]\w*|\.)?$)/, otherDigit);
  if (CHARACTERS.includes(literal.type)) return text === "'x'" ? "'y'" : "'x'";
  // A date or an amount that stays well-formed fails for its value, not for its form.
  if (/\d/.test(text) && !text.includes('\\')) return text.replace(/\d(?=\D*$)/, otherDigit);
  return text.replace(/(?:"""|'''|["'`])#*$/, 'x$&');
}

/** What a call calls, as written: `self.assertEqual`, `expect(a).toBe`, `assert_eq`. */
export function calleeOf(call: Node): string {
  const list = call.childForFieldName('arguments') ?? call.lastChild;
  return call.text.slice(0, (list?.startIndex ?? call.endIndex) - call.startIndex).replace(/\s+|!$/g, '');
}

export function argumentsOf(call: Node): Node[] {
  const list = call.childForFieldName('arguments') ?? call.lastChild;
  return list?.namedChildren.filter(({ type }) => !COMMENTS.includes(type)) ?? [];
}

/** The names that are called in a node. Inside a macro there are only tokens, so tokens decide. */
export function callsIn(node: Node): string[] {
  const { text, startIndex } = node;
  const isCalled = (name: Node): boolean =>
    text[name.endIndex - startIndex] === '(' ||
    /^jsx_(?:opening|self_closing)_element$/.test(name.parent?.type ?? '');
  return [
    ...new Set(
      nodesIn(node, NAMES)
        .filter(isCalled)
        .map((name) => name.text),
    ),
  ];
}

export function namesIn(node: Node): string[] {
  return [...new Set(nodesIn(node, NAMES).map((name) => name.text))];
}

/** A function's own name, or the one that it is assigned to. */
export function nameOfFunction(definition: Node): string | undefined {
  const { parent } = definition;
  const isValue = [parent?.childForFieldName('value'), parent?.childForFieldName('right')].some(
    (node) => node?.id === definition.id,
  );
  const target = isValue
    ? ['name', 'left', 'key', 'property'].map((field) => parent?.childForFieldName(field)).find(Boolean)
    : null;
  return (
    target ??
    definition.childForFieldName('name') ??
    signatureOf(definition)?.childForFieldName('declarator')
  )?.text
    .split(/\.|::/)
    .at(-1);
}

/** The part of a C function that has its name and its parameters. */
export function signatureOf(definition: Node): Node | undefined {
  return definition.childForFieldName('declarator')?.descendantsOfType('function_declarator')[0] ?? undefined;
}

export function enclosingFunction(node: Node): Node | undefined {
  return ancestorsOf(node).find(({ type }) => FUNCTIONS.includes(type));
}

/** A node's text without its comments and layout. */
export function compactText(node: Node): string {
  const comments = nodesIn(node, COMMENTS).map(({ text }) => text);
  return comments
    .reduce((text, comment) => text.replace(comment, ''), node.text)
    .replace(/\s+/g, ' ')
    .trim();
}
