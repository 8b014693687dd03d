import { without } from '../../support/collections.js';
import { unquoted } from '../../support/unquoted.js';
import { ASSIGNMENTS, CALLS, calleeOf, compactText, nodesIn } from '../../syntax/nodes.js';
import { readSource } from './languages.js';
import type { SplitFix } from './split.js';

/** New lines in the checks that could hide the failure: a mock, a pinned zone, a snapshot of the wrong value. */
export async function findDisguises({ languages, files, failure }: SplitFix): Promise<string[]> {
  const checks = files.filter(({ changesChecks }) => changesChecks);
  const doublesOn = async (side: 'before' | 'after'): Promise<{ kind: string; where: string }[]> => {
    const found = checks.map(({ path, [side]: text }) =>
      readSource(languages, { path, text }, (root, { mock, environmentWrite }) =>
        nodesIn(root, [...CALLS, ...ASSIGNMENTS]).flatMap((node) => {
          const isMock = CALLS.includes(node.type) && mock.test(calleeOf(node));
          const isDouble = isMock || (node.text.length < 300 && environmentWrite.test(node.text));
          // A mock that follows a rename is the same mock.
          return isDouble
            ? [{ kind: isMock ? calleeOf(node) : compactText(node), where: `${path}: ${compactText(node)}` }]
            : [];
        }),
      ),
    );
    return (await Promise.all(found)).flat();
  };
  const doubles = without(await doublesOn('after'), await doublesOn('before'), ({ kind }) => kind);
  const timesIn = (side: 'before' | 'after', value: string): number =>
    checks.reduce((sum, file) => sum + (file[side] ?? '').split(unquoted(value)).length - 1, 0);
  const adopted = failure.failures
    .flatMap(({ values }) => values ?? [])
    .filter(({ actual, expected }) => unquoted(actual).length > 3 && unquoted(expected) !== '')
    .filter(
      ({ actual, expected }) =>
        timesIn('after', actual) > timesIn('before', actual) &&
        timesIn('after', expected) < timesIn('before', expected),
    );
  return [
    ...doubles.map(({ where }) => where),
    ...adopted.map(({ actual }) => `the checks now expect ${actual}`),
  ];
}
