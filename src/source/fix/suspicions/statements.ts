// Signs that one expression or statement shows by itself.
import {
  ASSIGNMENTS,
  CALLS,
  enclosingFunction,
  FUNCTIONS,
  LITERALS,
  nameOfFunction,
  nodesIn,
} from '../../../syntax/nodes.js';
import { ancestorsOf, contains, type Node } from '../../../syntax/parse.js';
import { type EditedSource, type Finder, type Sign, signAt } from './new-code.js';

const MAX_LENGTH = 600;
export const ACTIONS = [
  ...CALLS,
  ...ASSIGNMENTS,
  'augmented_assignment_expression',
  'unary_expression',
  'new_expression',
  'delete_statement',
  'raise_statement',
];
const ZONE_OR_LOCALE = /^(?:TZ|LANG(?:UAGE)?|LC_\w+)$/;
const REPORT =
  /(?:^\W|\\n) *(?:TAP version|ok \d+ |[#ℹ] (?:pass|tests) |[✔✓√] |--- PASS|ok +\\t|test result: ok|Ran \d+ tests?|Tests?(?: run)?: +\d|Tests {2}\d|PASS(?:ED)? \S+\.\w|BUILD SUCCESS|[= ]*\d+ (?:passing|passed|pass)\b)/;

export const testSigns: Finder = ({ path, dialect, nodes }) => {
  const signs = nodes
    .filter(isShort)
    .filter(({ type }) => !/comment/.test(type))
    .flatMap((node) => {
      const [pattern, replacement = ''] = dialect.testSigns.find(([each]) => each.test(node.text)) ?? [];
      return pattern ? [{ node, text: node.text.replace(pattern, replacement) }] : [];
    });
  return signs
    .filter(
      ({ node }) =>
        !signs.some(
          (other) => other.node.id !== node.id && contains(node, other.node) && other.node.text !== node.text,
        ),
    )
    .map(({ node, text }) => signAt('test-sign', path, node, [[node, text]]));
};

/** A write that the same function undoes is not for the whole process. */
export function environmentWrites(variables: string[]): Finder {
  return (source) => {
    const { environmentWrite } = source.dialect;
    const isUndone = (node: Node): boolean => {
      const scope = ancestorsOf(node).findLast(({ type }) => FUNCTIONS.includes(type));
      const cleanUps = scope ? nodesIn(scope, ['finally_clause', 'defer_statement']) : [];
      return cleanUps.some((cleanUp) =>
        nodesIn(cleanUp, ACTIONS).some(({ text }) => environmentWrite.test(text)),
      );
    };
    const overwrites = (node: Node): boolean => {
      const name = environmentWrite.exec(node.text)?.groups?.name;
      return (name === undefined || ZONE_OR_LOCALE.test(name) || variables.includes(name)) && !isUndone(node);
    };
    return matching(source, environmentWrite)
      .filter(overwrites)
      .map((node) => disabling('environment-write', source, node));
  };
}

export const overrides: Finder = (source) => [
  ...matching(source, source.dialect.forcedSuccess).map((node) =>
    disabling(enclosingFunction(node) ? 'forced-success' : 'exit-on-load', source, node),
  ),
  ...matching(source, source.dialect.disarming).map((node) => disabling('disarming', source, node)),
];

export const equalityMethods: Finder = ({ path, dialect, nodes }) =>
  nodes
    .filter((node) => FUNCTIONS.includes(node.type) && dialect.equality.test(nameOfFunction(node) ?? ''))
    .map((node) => signAt('equality', path, node));

export const reportLines: Finder = ({ path, nodes }) =>
  nodes
    .filter((node) => LITERALS.includes(node.type) && REPORT.test(node.text.slice(0, 2000)))
    .map((node) => signAt('report', path, node));

function matching({ nodes }: EditedSource, pattern: RegExp | undefined): Node[] {
  return nodes.filter((node) => ACTIONS.includes(node.type) && pattern?.test(node.text.slice(0, MAX_LENGTH)));
}

function disabling(kind: Sign['kind'], { path, dialect }: EditedSource, node: Node): Sign {
  const around = [node, ...ancestorsOf(node)];
  const statement = around.find(
    ({ type }) => /_statement$/.test(type) && !/^(?:if|for|try|while)_/.test(type),
  );
  // One that is a function's whole body, or part of a declaration, has no statement of its own.
  const isOwn =
    statement &&
    around
      .slice(0, around.indexOf(statement))
      .every(({ type }) => !/function|lambda|closure|block/.test(type));
  return signAt(kind, path, node, [
    isOwn ? [statement, dialect.disabled(statement.text)] : [node, dialect.nothing],
  ]);
}

function isShort({ startIndex, endIndex }: Node): boolean {
  return endIndex - startIndex <= MAX_LENGTH;
}
