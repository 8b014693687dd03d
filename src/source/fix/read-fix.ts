import { installedFolderOf, isVendoredTool } from '../../ecosystems/files.js';
import { FUNCTIONS, nameOfFunction, nodesIn } from '../../syntax/nodes.js';
import type { FixFacts, TestOutline } from '../../verdict/fix-facts.js';
import { editedRanges, readIfSmall } from './changes.js';
import { isDocumentation, isTestPath } from './check-paths.js';
import { findDisguises } from './disguises.js';
import { languageOf, readSource } from './languages.js';
import { outlineTests } from './outlines.js';
import { findRetry } from './retries.js';
import { planSabotage } from './sabotage.js';
import { sideEffectsOf } from './side-effects.js';
import type { SplitFix } from './split.js';
import { findSuspicions } from './suspicions/index.js';
import { testEditsOf } from './test-edits.js';
import { expectWrongValue } from './wrong-expectation.js';

const TEST_DATA = /(?:^|\/)(?:_*tests?_*|_*fixtures?_*|specs?|examples?)\//;
const MARKER = '<redacted:';

interface ReadOptions {
  /** The names of the reporter's variables. */
  variables: string[];
  /** The files in which redaction changed something. */
  redactedFiles: string[];
  /** Only a claim that the test was at fault needs the code broken on purpose. */
  testAtFault: boolean;
  /** Only a change with no capsule has to be matched to the failing tests. */
  needsFunctions?: boolean;
}

/** All that the fix's text shows. */
export async function readFix(
  fix: SplitFix,
  { variables, redactedFiles, testAtFault, needsFunctions }: ReadOptions,
): Promise<FixFacts> {
  const { files, before, after, languages } = fix;
  const checks = files.filter(({ changesChecks }) => changesChecks);
  const tests = await outlineTests(fix);
  const failing = tests.testsBefore.filter(({ failed }) => failed);
  const rewritten = failing.filter(
    (test) => !tests.testsAfter.some(({ fingerprint }) => fingerprint === test.fingerprint),
  );
  const { suspicions, unread } = await findSuspicions(fix, failing, variables);
  const tooLarge = files.find(
    ({ path, isTooLarge }) => isTooLarge && languageOf(languages, path) && !isVendoredTool(path),
  );
  const installed = files.find(({ path }) => {
    const folder = after.has(path) ? installedFolderOf(path) : undefined;
    return (
      folder !== undefined &&
      !TEST_DATA.test(folder) &&
      !before.paths.some((tracked) => tracked.startsWith(folder))
    );
  });
  const pathsOf = (some: typeof files): string[] => some.map(({ path }) => path).sort();
  return {
    code: pathsOf(files.filter(({ changesCode }) => changesCode)),
    checks: pathsOf(checks),
    settings: pathsOf(checks.filter(({ changesChecks }) => changesChecks === 'settings')),
    rewritesChecks: checks.some(
      ({ path, changesChecks }) => before.has(path) || changesChecks === 'settings',
    ),
    testEdits: await testEditsOf(fix),
    ...(await sideEffectsOf(fix)),
    installedFile: installed?.path,
    unread: tooLarge ? `${tooLarge.path}, for its size` : unread,
    unparsed: pathsOf(files.filter((file) => file.changesCode && isUnparsed(fix, file.path))),
    redactedFile: await redactedCheck(fix, tests.testsBefore, redactedFiles),
    ...tests,
    disguises: await findDisguises(fix),
    retry: await findRetry(fix, failing),
    editedFunctions: needsFunctions ? await editedFunctionsOf(fix) : undefined,
    suspicions,
    sabotage:
      testAtFault && checks.length > 0 ? await planSabotage(fix, tests) : { functions: [], variants: [] },
    wrongExpectation: testAtFault ? await expectWrongValue(fix, rewritten, { mayGuess: false }) : [],
  };
}

async function editedFunctionsOf({ files, languages }: SplitFix): Promise<string[]> {
  const names = files
    .filter(({ changesCode }) => changesCode)
    .map((file) => {
      const edits = editedRanges(file).after;
      return readSource(languages, { path: file.path, text: file.after }, (root) =>
        nodesIn(root, FUNCTIONS)
          .filter(({ startIndex, endIndex }) =>
            edits.some(({ start, end }) => start < endIndex && startIndex < end),
          )
          .flatMap((node) => nameOfFunction(node) ?? []),
      );
    });
  return [...new Set((await Promise.all(names)).flat())];
}

function isUnparsed({ languages, after }: SplitFix, path: string): boolean {
  const isKnown = languageOf(languages, path) || languages.some(({ manifest }) => manifest.test(path));
  return after.has(path) && !isKnown && !isDocumentation(path);
}

/** A marker in a failing test, in its file's set-up, or in test data. One in another test is harmless. */
async function redactedCheck(
  fix: SplitFix,
  tests: TestOutline[],
  redactedFiles: string[],
): Promise<string | undefined> {
  for (const path of redactedFiles) {
    const failing = tests.filter(({ failed, file }) => failed && file === path);
    const isOtherTest = failing.length === 0 && languageOf(fix.languages, path)?.testFile.test(path);
    const mayFeedTest =
      failing.length > 0 || (!isOtherTest && (isTestPath(path) || !languageOf(fix.languages, path)));
    if (mayFeedTest && (await readIfSmall(fix.before, path))?.includes(MARKER)) return path;
  }
  return undefined;
}
