import { type AssertionNode, assertionsIn } from './assertions.js';
import type { Dialect } from './dialect.js';
import { argumentsOf, CALLS, FUNCTIONS, LITERALS, nameOfFunction, namesIn, nodesIn } from './nodes.js';
import { contains, type Node } from './parse.js';

export interface TestNode {
  /** With its decorators, which may hold its table of cases. */
  node: Node;
  title: string;
  /** A `script` is a file that asserts and declares no test. */
  kind: 'test' | 'helper' | 'script';
}

const LOOPS = ['for_statement', 'for_in_statement', 'enhanced_for_statement'];
const DECLARATIONS = [
  'variable_declarator',
  'assignment',
  'var_spec',
  'const_spec',
  'const_item',
  'static_item',
];

/** A file's innermost tests, and the functions that assert for them. */
export function testsIn(root: Node, dialect: Dialect): TestNode[] {
  const declared = nodesIn(root, dialect.testNodes).flatMap((node): TestNode[] => {
    const title = dialect.titleOfTest(node);
    const whole = node.parent?.type === 'decorated_definition' ? node.parent : node;
    return title === undefined ? [] : [{ node: whole, title, kind: 'test' }];
  });
  // Nodes come in the order of their starts, so a test that holds others is followed by one of them.
  const tests = declared.filter(
    ({ node }, at) => !(declared[at + 1] && contains(node, (declared[at + 1] as TestNode).node)),
  );
  if (tests.length === 0) return [{ node: root, title: 'the script', kind: 'script' }];
  const helpers = nodesIn(root, FUNCTIONS).flatMap((node): TestNode[] => {
    const title = nameOfFunction(node);
    const isApart =
      title !== undefined && !declared.some((test) => contains(test.node, node) || contains(node, test.node));
    return isApart && assertionsIn(node, dialect).length > 0 ? [{ node, title, kind: 'helper' }] : [];
  });
  return [...tests, ...helpers];
}

/** The literals that a test works with: its own, those of a loop around it, and of the constants that it names. */
export function literalsOf({ node, kind }: TestNode, assertions: AssertionNode[], root: Node): Node[] {
  const loops: Node[] = [];
  for (let outer = node.parent; outer; outer = outer.parent) {
    if (LOOPS.includes(outer.type))
      loops.push(...outer.namedChildren.filter((part) => !contains(part, node)));
    const isForEach =
      CALLS.includes(outer.type) &&
      /\.(?:forEach|map)$/.test(outer.childForFieldName('function')?.text ?? '');
    if (isForEach && outer.firstNamedChild) loops.push(outer.firstNamedChild);
  }
  const names = new Set([node, ...loops].flatMap(namesIn));
  const constants =
    kind === 'script'
      ? []
      : constantsOf(root)
          .filter(({ name }) => names.has(name))
          .map((each) => each.node);
  const [title] = kind === 'test' && CALLS.includes(node.type) ? argumentsOf(node) : [];
  const isValue = (literal: Node): boolean => {
    const assertion = assertions.findLast((each) => contains(each.node, literal));
    const isDocstring = literal.parent?.type === 'expression_statement';
    return (
      literal.id !== title?.id &&
      !isDocstring &&
      (!assertion || assertion.literals.some(({ id }) => id === literal.id))
    );
  };
  return [node, ...loops, ...constants].flatMap((part) => nodesIn(part, LITERALS)).filter(isValue);
}

const constantsByTree = new WeakMap<object, { name: string; node: Node }[]>();

/** The values that are declared outside any named function, apart from imports. */
function constantsOf(root: Node): { name: string; node: Node }[] {
  const known = constantsByTree.get(root.tree);
  if (known) return known;
  const isOutside = (node: Node): boolean =>
    [node.parent?.parent, node.parent?.parent?.parent, node.parent].some(
      (outer) => outer?.id === root.id || outer?.type === 'class_body',
    );
  const constants = nodesIn(root, DECLARATIONS)
    .filter(
      (node) =>
        isOutside(node) && !/\b(?:require|import)\(/.test(node.text) && nodesIn(node, FUNCTIONS).length === 0,
    )
    .map((node) => ({
      name: (node.childForFieldName('name') ?? node.childForFieldName('left'))?.text ?? '',
      node,
    }));
  constantsByTree.set(root.tree, constants);
  return constants;
}
