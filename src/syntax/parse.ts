import type { Language, Node, Parser } from 'web-tree-sitter';
import { builtFile } from '../support/package.js';

export type { Node };

/** The name of one that the build copies from `@vscode/tree-sitter-wasm`. */
export type Grammar = string;

export interface Range {
  start: number;
  end: number;
}

let runtime: Promise<{ Parser: typeof Parser; Language: typeof Language }> | undefined;
const parsers = new Map<Grammar, Promise<Parser>>();

/** Reads a text's syntax tree. The tree lives outside the JavaScript heap, so `read` must return no node. */
export async function withSyntax<T>(grammar: Grammar, text: string, read: (root: Node) => T): Promise<T> {
  const parser = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, parser);
  const tree = (await parser).parse(text);
  if (!tree) throw new Error(`the ${grammar} parser gave no tree`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

export function rangeOf({ startIndex, endIndex }: Node): Range {
  return { start: startIndex, end: endIndex };
}

/** The nodes around this one, nearest first. */
export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) ancestors.push(parent);
  return ancestors;
}

export function contains(outer: Node, inner: Node): boolean {
  return outer.startIndex <= inner.startIndex && inner.endIndex <= outer.endIndex;
}

/** The text with each range replaced. Of ranges that overlap, the first is taken. */
export function spliced(text: string, edits: (Range & { text: string })[]): string {
  let result = '';
  let at = 0;
  for (const edit of edits.toSorted((a, b) => a.start - b.start)) {
    if (edit.start < at) continue;
    result += text.slice(at, edit.start) + edit.text;
    at = edit.end;
  }
  return result + text.slice(at);
}

async function loadParser(grammar: Grammar): Promise<Parser> {
  runtime ??= import('web-tree-sitter').then(async (library) => {
    await library.Parser.init();
    return library;
  });
  const { Parser, Language } = await runtime;
  return new Parser().setLanguage(await Language.load(builtFile(`grammars/${grammar}.wasm`)));
}
