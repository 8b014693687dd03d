import { titleFits } from '../../failure/index.js';
import { without } from '../../support/collections.js';
import { keyOf } from '../../support/hash.js';
import { assertionsIn } from '../../syntax/assertions.js';
import type { Dialect } from '../../syntax/dialect.js';
import { callsIn, compactText, literalValue } from '../../syntax/nodes.js';
import type { Node } from '../../syntax/parse.js';
import { literalsOf, type TestNode, testsIn } from '../../syntax/tests.js';
import type { FixFacts, TestOutline } from '../../verdict/fix-facts.js';
import { readIfSmall } from './changes.js';
import type { LocatedFailure } from './failing-files.js';
import { readSource } from './languages.js';
import type { SplitFix } from './split.js';

const MAX_TEXT = 300;

/** The failing tests and those that the fix changes, without and with it. */
export async function outlineTests(fix: SplitFix): Promise<Pick<FixFacts, 'testsBefore' | 'testsAfter'>> {
  const changed = fix.files.filter(({ changesChecks }) => changesChecks === 'tests').map(({ path }) => path);
  const testsBefore: TestOutline[] = [];
  const testsAfter: TestOutline[] = [];
  for (const path of new Set([...failingFiles(fix), ...changed])) {
    const isChanged = fix.files.some((file) => file.path === path);
    const old = await readSource(
      fix.languages,
      { path, text: await readIfSmall(fix.before, path) },
      (root, dialect) => {
        const tests = testsIn(root, dialect);
        const failing = failingAmong(tests, path, fix);
        const lines = linesAt(fix.failures, path);
        return (isChanged ? tests : failing).map((test) =>
          outlineOf(test, { path, root, dialect }, failing.includes(test) ? lines : undefined),
        );
      },
    );
    const now = isChanged
      ? await readSource(fix.languages, { path, text: await readIfSmall(fix.after, path) }, (root, dialect) =>
          testsIn(root, dialect).map((test) => outlineOf(test, { path, root, dialect })),
        )
      : old.map((test) => ({ ...test, failed: false }));
    const fingerprintOf = ({ fingerprint }: TestOutline): string => fingerprint;
    const passing = old.filter(({ failed }) => !failed);
    testsBefore.push(...old.filter(({ failed }) => failed), ...without(passing, now, fingerprintOf));
    testsAfter.push(...without(now, passing, fingerprintOf));
  }
  return { testsBefore, testsAfter };
}

/** The source files that may declare the failing tests. */
export function failingFiles({ failures, checkingScripts, command, runsTests, failure }: SplitFix): string[] {
  const scripts = runsTests && failure.runners.length === 0 ? command.namedFiles : [];
  return [...new Set([...failures.flatMap(({ files }) => files), ...checkingScripts, ...scripts])];
}

export function failingAmong(tests: TestNode[], path: string, { failures, failure }: SplitFix): TestNode[] {
  const pointedAt = (located: LocatedFailure[]): TestNode[] =>
    tests.filter(({ node }) => holdsAny(node, linesAt(located, path)));
  if (failure.runners.length === 0)
    return tests.filter((test) => test.kind === 'script' || pointedAt(failures).includes(test));
  const failing = failures.flatMap((located) => {
    const { kind, name } = located.failure;
    const pointed = pointedAt([located]);
    if (!located.files.includes(path) || pointed.some((test) => test.kind !== 'helper')) return pointed;
    const failsAll = kind === 'load' || kind === 'hook';
    return [
      ...pointed,
      ...tests.filter(
        (test) =>
          test.kind === 'script' || (test.kind === 'test' && (failsAll || titleFits(test.title, name))),
      ),
    ];
  });
  return tests.filter((test) => failing.includes(test));
}

export function linesAt(failures: LocatedFailure[], path: string): number[] {
  return failures.flatMap(({ sites }) => sites.filter((site) => site.path === path).map(({ line }) => line));
}

export function holdsAny({ startPosition, endPosition }: Node, lines: number[]): boolean {
  return lines.some((line) => startPosition.row < line && line <= endPosition.row + 1);
}

function outlineOf(
  test: TestNode,
  { path, root, dialect }: { path: string; root: Node; dialect: Dialect },
  failingLines?: number[],
): TestOutline {
  const assertions = assertionsIn(test.node, dialect);
  const valuesOf = (literals: Node[]): string[] =>
    literals.map((literal) => literalValue(literal).slice(0, MAX_TEXT));
  const literals = valuesOf(literalsOf(test, assertions, root));
  return {
    file: path,
    title: test.title,
    kind: test.kind,
    fingerprint: keyOf(compactText(test.node).replaceAll(' ', ''), literals).slice(0, 16),
    failed: failingLines !== undefined,
    literals,
    calls: callsIn(test.node),
    assertions: assertions.map(({ node, strength, literals: own }) => ({
      text: compactText(node).slice(0, MAX_TEXT),
      strength,
      literals: valuesOf(own),
      failed: holdsAny(node, failingLines ?? []),
    })),
  };
}
