import { installedFolderOf, isVendoredTool } from '../../../ecosystems/files.js';
import { without } from '../../../support/collections.js';
import type { Dialect } from '../../../syntax/dialect.js';
import { compactText } from '../../../syntax/nodes.js';
import type { Node, Range } from '../../../syntax/parse.js';
import type { Edit } from '../../../verdict/fix-facts.js';
import { editedRanges } from '../changes.js';
import { readSource } from '../languages.js';
import type { SplitFile, SplitFix } from '../split.js';

const MAX_NODES = 400_000;

/** A place in the code that may pass a test without fixing anything. */
export interface Sign {
  kind:
    | 'test-sign'
    | 'environment-write'
    | 'forced-success'
    | 'exit-on-load'
    | 'disarming'
    | 'equality'
    | 'report'
    | 'special-case'
    | 'constant-answer';
  path: string;
  line: number;
  text: string;
  /** What takes it out of play. */
  edits: Edit[];
}

export interface EditedSource {
  path: string;
  dialect: Dialect;
  /** The nodes that touch an edited line, each before those inside it. */
  nodes: Node[];
  isEdited(node: Node): boolean;
  /** The file without the fix. */
  oldText: string;
}

export type Finder = (source: EditedSource) => Sign[];

/** The signs on the lines of code that the fix adds. One that it only moves is not new. */
export async function newSigns(
  fix: SplitFix,
  finders: Finder[],
): Promise<{ signs: Sign[]; unread?: string | undefined }> {
  const found = { before: [] as Sign[], after: [] as Sign[] };
  let room = MAX_NODES;
  for (const file of fix.files.filter(
    ({ path, changesCode }) => changesCode && !isVendoredTool(path) && !installedFolderOf(path),
  )) {
    const { path } = file;
    const ranges = editedRanges(file);
    for (const side of ['before', 'after'] as const) {
      const tests = await testsOf(file, side);
      const signs = await readSource(fix.languages, { path, text: file[side] }, (root, dialect) => {
        const isEdited = (node: Node): boolean =>
          ranges[side].some(({ start, end }) => node.startIndex < end && start < node.endIndex);
        const isTest = (node: Node): boolean =>
          tests.some(({ start, end }) => start <= node.startIndex && node.endIndex <= end);
        const nodes = [root];
        for (const node of nodes) {
          if (nodes.length > room) break;
          for (const child of node.namedChildren) if (isEdited(child) && !isTest(child)) nodes.push(child);
        }
        room -= nodes.length;
        return room < 0
          ? []
          : finders.flatMap((find) =>
              find({ path, dialect, nodes: nodes.slice(1), isEdited, oldText: file.before ?? '' }),
            );
      });
      if (room < 0) return { signs: [], unread: `all the new code, for its size (${path})` };
      found[side].push(...signs);
    }
  }
  return {
    signs: without(
      found.after,
      found.before,
      ({ kind, text }) => `${kind} ${text.replace(/\s/g, '').replace(/['`]/g, '"')}`,
    ),
  };
}

export function signAt(kind: Sign['kind'], path: string, node: Node, edits: [Node, string][] = []): Sign {
  return {
    kind,
    path,
    line: node.startPosition.row + 1,
    text: compactText(node),
    edits: edits.map(([{ startIndex, endIndex }, text]) => ({
      path,
      start: startIndex,
      end: endIndex,
      text,
    })),
  };
}

export function whereIs({ path, line, text }: Sign): string {
  return `${path}:${line}: ${text.slice(0, 100)}`;
}

async function testsOf(file: SplitFile, side: 'before' | 'after'): Promise<Range[]> {
  const text = file[side];
  return (text !== null && (await file.splitter?.testsIn?.(text))) || [];
}
