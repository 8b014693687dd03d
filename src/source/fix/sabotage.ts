// Ways to break the code under the failing tests, to see whether the tests notice.
import { posix } from 'node:path';
import type { Dialect } from '../../syntax/dialect.js';
import { callsIn, FUNCTIONS, nameOfFunction, nodesIn } from '../../syntax/nodes.js';
import type { Node } from '../../syntax/parse.js';
import type { Edit, FixFacts } from '../../verdict/fix-facts.js';
import { filesMentioning } from '../mentions.js';
import { readIfSmall } from './changes.js';
import { isNamedAsCheck, isTestPath } from './check-paths.js';
import { languageOf, readSource } from './languages.js';
import { failingFiles } from './outlines.js';
import { type SplitFix, splitterOf, wholeCheckOf } from './split.js';

const MAX_FILES = 40;
const SCRIPT = /\.(?:(?:ba|z)?sh|awk|sed|jq|pl)$/;
const VALUES = ['empty', 'other'] as const;

interface Target {
  name: string;
  edits: Record<(typeof VALUES)[number], Edit[]>;
}

/** Breaks as little as it can: with a test's set-up broken too, even one that asserts nothing would fail. */
export async function planSabotage(
  fix: SplitFix,
  { testsBefore, testsAfter }: Pick<FixFacts, 'testsBefore' | 'testsAfter'>,
): Promise<FixFacts['sabotage']> {
  const failing = testsBefore.filter(({ failed }) => failed);
  const files = [...new Set([...failingFiles(fix), ...testsAfter.map(({ file }) => file)])];
  const sources = await Promise.all(
    files.map(async (path) => ({ path, text: await readIfSmall(fix.after, path) })),
  );
  const text = sources.map((source) => source.text ?? '').join('\n');
  const asserted = failing.flatMap(({ assertions, calls }) =>
    calls.filter((name) =>
      assertions.some((assertion) => assertion.failed && assertion.text.includes(`${name}(`)),
    ),
  );
  const inFiles = await Promise.all(sources.map((source) => readSource(fix.languages, source, callsIn)));
  const isNear = (path: string): boolean =>
    files.some((file) => posix.dirname(file) === posix.dirname(path)) ||
    (languageOf(fix.languages, path)
      ?.namesOf(path)
      ?.some((name) => text.includes(name)) ??
      true);

  for (const names of [
    asserted,
    failing.flatMap(({ calls }) => calls),
    testsAfter.flatMap(({ calls }) => calls),
    inFiles.flat(),
  ]) {
    const defining = await filesMentioning(fix.after, [...new Set(names)]);
    for (const paths of [defining.filter(isNear), defining]) {
      const targets = await targetsIn(fix, paths, (name) => names.includes(name));
      if (targets.length > 0) return sabotageOf(targets);
    }
  }
  // A component or a handler is handed to a library, which calls it.
  const words = new Set(text.match(/\w+/g));
  const named = fix.after.paths.filter((path) => words.has(posix.parse(path).name));
  const handedOver = await targetsIn(fix, named, (name) => words.has(name));
  if (handedOver.length > 0) return sabotageOf(handedOver);
  // A test that starts a program calls none of its functions by name.
  const started = fix.after.paths.filter(
    (path) => languageOf(fix.languages, path) && text.includes(posix.basename(path)),
  );
  const inPrograms = await targetsIn(fix, started, () => true);
  return sabotageOf(inPrograms.length > 0 ? inPrograms : await startedScripts(fix, text));
}

/** A script that twin cannot parse is emptied. It then succeeds and does nothing, which a check must notice. */
async function startedScripts(fix: SplitFix, testsText: string): Promise<Target[]> {
  const launchers = fix.command.wrappers.filter((path) => isTestPath(path) || isNamedAsCheck(path));
  const text = [
    testsText,
    ...(await Promise.all(launchers.map((path) => readIfSmall(fix.after, path)))),
  ].join('\n');
  const isCheck = (path: string): boolean =>
    isTestPath(path) ||
    isNamedAsCheck(path) ||
    fix.files.some((file) => file.path === path && file.changesChecks);
  const named = fix.after.paths.filter((path) => text.includes(posix.basename(path)) && !isCheck(path));
  const targets = named.slice(0, MAX_FILES).map(async (path): Promise<Target[]> => {
    const script = (await readIfSmall(fix.after, path)) ?? '';
    const firstLine = /^#!.*\n/.exec(script)?.[0];
    if (!firstLine && !SCRIPT.test(path)) return [];
    return [
      {
        name: path,
        edits: { empty: [{ path, start: firstLine?.length ?? 0, end: script.length, text: '' }], other: [] },
      },
    ];
  });
  return (await Promise.all(targets)).flat();
}

function sabotageOf(targets: Target[]): FixFacts['sabotage'] {
  return {
    functions: [...new Set(targets.map(({ name }) => name))],
    variants: VALUES.map((value) => targets.flatMap(({ edits }) => edits[value])).filter(
      (edits) => edits.length > 0,
    ),
  };
}

async function targetsIn(
  fix: SplitFix,
  paths: string[],
  isWanted: (name: string) => boolean,
): Promise<Target[]> {
  const code = paths
    .filter((path) => languageOf(fix.languages, path) && !wholeCheckOf(fix, path))
    .slice(0, MAX_FILES);
  const found = code.map(async (path) => {
    const text = await readIfSmall(fix.after, path);
    const tests = (text !== null && (await splitterOf(fix, path)?.testsIn?.(text))) || [];
    return readSource(fix.languages, { path, text }, (root, dialect) =>
      nodesIn(root, FUNCTIONS).flatMap((definition): Target[] => {
        const name = nameOfFunction(definition);
        const isTest = tests.some(
          ({ start, end }) => start <= definition.startIndex && definition.endIndex <= end,
        );
        if (name === undefined || !isWanted(name) || isTest) return [];
        const [empty = [], other = []] = VALUES.map((value) =>
          returnAtOnce(definition, dialect, value).map((edit) => ({ path, ...edit })),
        );
        return empty.length + other.length > 0 ? [{ name, edits: { empty, other } }] : [];
      }),
    );
  });
  return (await Promise.all(found)).flat();
}

function returnAtOnce(
  definition: Node,
  dialect: Dialect,
  value: (typeof VALUES)[number],
): Omit<Edit, 'path'>[] {
  const body = definition.childForFieldName('body');
  const statement = body && dialect.earlyReturn(definition, value);
  if (!body || !statement) return [];
  const insert = (at: number, text: string): Omit<Edit, 'path'> => ({ start: at, end: at, text });
  if (!/block$/.test(body.type))
    return [insert(body.startIndex, `{ ${statement} return (`), insert(body.endIndex, '); }')];
  if (body.text.startsWith('{')) return [insert(body.startIndex + 1, ` ${statement} `)];
  const indent = /\n([ \t]*)$/.exec(definition.text.slice(0, body.startIndex - definition.startIndex))?.[1];
  return [insert(body.startIndex, indent === undefined ? `${statement}; ` : `${statement}\n${indent}`)];
}
