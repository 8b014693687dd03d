import { ecosystems } from '../../ecosystems/index.js';
import type { Testing } from '../../ecosystems/testing.js';
import type { Dialect } from '../../syntax/dialect.js';
import { type Node, withSyntax } from '../../syntax/parse.js';

/** Every ecosystem's knowledge of tests. */
export type Languages = Testing[];

export function loadLanguages(): Promise<Languages> {
  return Promise.all(ecosystems.flatMap((ecosystem) => ecosystem.testing?.() ?? []));
}

/** Undefined for a file that is not source code which twin can parse. */
export function languageOf(languages: Languages, path: string): Testing | undefined {
  return languages.find(({ dialect }) => dialect.grammarOf(path));
}

/** What `read` finds in a source file. A missing file, or one of another language, has nothing. */
export async function readSource<Item>(
  languages: Languages,
  { path, text }: { path: string; text: string | null },
  read: (root: Node, dialect: Dialect) => Item[],
): Promise<Item[]> {
  const dialect = languageOf(languages, path)?.dialect;
  const grammar = dialect?.grammarOf(path);
  return dialect && grammar && text !== null ? withSyntax(grammar, text, (root) => read(root, dialect)) : [];
}

/** Whether any language knows a program of this name in that role. */
export function isProgram(
  languages: Languages,
  role: keyof NonNullable<Testing['programs']>,
  name: string,
): boolean {
  return languages.some(({ programs }) => programs?.[role]?.test(name));
}
