import { nodesIn } from './nodes.js';
import { ancestorsOf, type Node, withSyntax } from './parse.js';

export interface Word {
  /** As written, with its quotes. */
  text: string;
  value: string;
}

export interface SimpleCommand {
  /** `NAME=value`, as written. */
  assignments: string[];
  words: Word[];
  /** Its failure does not reach the script's exit code, even under `set -e`. */
  isSwallowed: boolean;
}

const NEVER_FAILS = /^(?:true|:|exit(?: 0)?|echo\b.*|printf\b.*)$/s;

/** The simple commands of a script that can be reached, in order. */
export function commandsIn(script: string): Promise<SimpleCommand[]> {
  return withSyntax('bash', script, (root) => {
    const all = nodesIn(root, ['command', 'declaration_command']);
    const exit = all.find((node) => /^exit(?: 0)?$/.test(node.text) && isUnconditional(node));
    return all
      .filter((node) => !exit || node.startIndex < exit.startIndex)
      .filter((node) => !ancestorsOf(node).some(({ type }) => type === 'command_substitution'))
      .map((node) => ({
        assignments:
          node.type === 'command' ? node.namedChildren.filter(isAssignment).map(({ text }) => text) : [],
        words: node.children.filter((child) => node.type !== 'command' || !isAssignment(child)).map(wordOf),
        isSwallowed: isSwallowed(node),
      }));
  });
}

/** The commands that a script chains with `&&`, `;` or new lines. */
export function chainedIn(script: string): Promise<string[]> {
  const partsOf = (node: Node): string[] => {
    const isChain = node.type === 'program' || (node.type === 'list' && node.child(1)?.type === '&&');
    return isChain
      ? node.namedChildren.filter(({ type }) => type !== 'comment').flatMap(partsOf)
      : [node.text];
  };
  return withSyntax('bash', script, (root) =>
    root.hasError || root.children.some(({ type }) => type === '&') ? [script] : partsOf(root),
  );
}

function isAssignment({ type }: Node): boolean {
  return type === 'variable_assignment';
}

function wordOf({ text }: Node): Word {
  return {
    text,
    value: text.replace(
      /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs,
      (_, single, double, escaped) => single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped,
    ),
  };
}

function isUnconditional(command: Node): boolean {
  const { parent } = command;
  return (
    parent?.type === 'program' ||
    (parent?.type === 'list' && parent.firstChild?.id === command.id && isUnconditional(parent))
  );
}

function isSwallowed(command: Node): boolean {
  return [command, ...ancestorsOf(command)].some(({ nextSibling, nextNamedSibling }) => {
    const operator = nextSibling?.type;
    if (operator === '||') return NEVER_FAILS.test(nextNamedSibling?.text ?? '');
    if (operator === ';')
      return NEVER_FAILS.test(nextNamedSibling?.text ?? '') && !nextNamedSibling?.nextNamedSibling;
    return (
      operator === '&' || (operator === '|' && /^(?:cat|tee|head|tail)\b/.test(nextNamedSibling?.text ?? ''))
    );
  });
}
