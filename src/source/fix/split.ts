// Splits a fix into its code and its checks, and builds trees that have one without the other.
import { posix } from 'node:path';
import { type Splitter, textSplitter } from '../../ecosystems/testing.js';
import { isFromRunner, type Reading } from '../../failure/index.js';
import { assertionsIn } from '../../syntax/assertions.js';
import { copyPaths, writeEmbedded } from '../edit-tree.js';
import type { Tree } from '../tree.js';
import { type Change, changesBetween, readIfSmall } from './changes.js';
import { isNamedAsCheck, isTestPath } from './check-paths.js';
import { type ExpandedCommand, expandCommand } from './command.js';
import { type LocatedFailure, locateFailures } from './failing-files.js';
import { type Languages, languageOf, loadLanguages, readSource } from './languages.js';
import { scriptSplitter } from './script-splitter.js';

/** Runners and test set-up load these files, so a zone pinned there is a setting. */
const dotenvSplitter = textSplitter(/^(?:export )?(?:TZ|LANG(?:UAGE)?|LC_\w+|NODE_OPTIONS)=.*/gm);

export interface FixInput {
  before: Tree;
  after: Tree;
  failure: Reading;
  argv: string[];
  /** From the repository's root. */
  cwd: string;
  /** Files that are checks whatever their names: a change brings them, and its command runs them. */
  ownChecks?: string[];
}

export interface SplitFix extends FixInput {
  languages: Languages;
  /** As it was before the fix. */
  command: ExpandedCommand;
  failures: LocatedFailure[];
  /** The files that the command runs for their assertions. */
  checkingScripts: string[];
  runsTests: boolean;
  files: SplitFile[];
}

export interface SplitFile extends Change {
  changesCode: boolean;
  changesChecks: Splitter['holds'] | false;
  /** For a file that may hold both. */
  splitter?: Splitter | undefined;
}

export async function splitFix(input: FixInput): Promise<SplitFix> {
  const { before, after, failure, cwd } = input;
  const languages = await loadLanguages();
  const [changes, command, failures] = await Promise.all([
    changesBetween(before, after),
    expandCommand(languages, before, input),
    locateFailures(languages, before, failure, cwd),
  ]);
  const checkingScripts = await findCheckingScripts(languages, before, command, failures);
  const runsTests =
    failure.runners.length > 0 ||
    checkingScripts.length + (input.ownChecks?.length ?? 0) > 0 ||
    command.stages.some(({ runner }) => runner) ||
    (!failure.failures.some(({ kind }) => kind === 'diagnostic') &&
      (command.namedFiles.some(isTestPath) ||
        command.wrappers.some(isNamedAsCheck) ||
        // A goal such as `make test`, or a test program that the build makes.
        (command.wrappers.length > 0 ? input.argv : input.argv.slice(0, 1)).some(
          (word) => /(?:^|[/_-])(?:test|check)s?(?:$|[_.-])/.test(word) && !before.has(posix.join(cwd, word)),
        )));
  const fix = { ...input, languages, command, failures, checkingScripts, runsTests };
  return { ...fix, files: await Promise.all(changes.map((change) => splitFile(fix, change))) };
}

/** `code` with the checks of `checks`, or with their settings alone. */
export async function withChecks(fix: SplitFix, code: Tree, checks: Tree, only?: 'settings'): Promise<Tree> {
  const files = fix.files.filter(({ changesChecks }) => (only ? changesChecks === only : changesChecks));
  const combined = await Promise.all(
    files.map(async ({ path, splitter }) => {
      const own = splitter ? await code.read(path) : null;
      if (!splitter || own === null) return [];
      const content = await splitter.combine((await checks.read(path)) ?? '', own, fix.command.scripts);
      return [{ path, content, encoding: 'utf8' as const, executable: code.isExecutable(path) }];
    }),
  );
  const whole = files.filter(({ splitter }) => !splitter).map(({ path }) => path);
  return writeEmbedded(await copyPaths(code, checks, whole), combined.flat());
}

/** Whether a path is wholly a test, its data, or a runner's settings. */
export function wholeCheckOf(fix: Omit<SplitFix, 'files'>, path: string): Splitter['holds'] | false {
  const { languages, command, failure, checkingScripts } = fix;
  const startsRunner = failure.runners.length > 0 && !command.stages.some(({ runner }) => runner);
  const isLauncher =
    startsRunner && command.namedFiles.includes(path) && !checkingScripts.includes(path) && !isTestPath(path);
  const isSettings =
    languages.some(({ settingsFile }) => settingsFile.test(path)) || /(?:^|\/)\.env\.test[^/]*$/.test(path);
  if (isSettings || isLauncher) return 'settings';
  if (isTestPath(path) || fix.ownChecks?.includes(path)) return 'tests';
  return command.wrappers.includes(path) ? 'settings' : false;
}

async function splitFile(fix: Omit<SplitFix, 'files'>, change: Change): Promise<SplitFile> {
  const { path, before, after } = change;
  const asCode: SplitFile = { ...change, changesCode: true, changesChecks: false };
  if (!fix.runsTests) return asCode;
  const whole = wholeCheckOf(fix, path);
  if (whole) return { ...change, changesCode: false, changesChecks: whole };
  const splitter = splitterOf(fix, path);
  if (!splitter || change.isTooLarge) return asCode;
  const [old, now, { scripts }] = [before ?? '', after ?? '', fix.command];
  const withOldChecks = await splitter.combine(old, now, scripts);
  if (withOldChecks === now) return { ...asCode, splitter };
  const [oldCode, newCode] = [old, withOldChecks].map((text) => text.replace(/\s+/g, ''));
  return { ...change, splitter, changesCode: oldCode !== newCode, changesChecks: splitter.holds };
}

export function splitterOf(
  { languages, checkingScripts }: Omit<SplitFix, 'files'>,
  path: string,
): Splitter | undefined {
  const own = languages.map((language) => language.splitterOf(path)).find(Boolean);
  const dialect = languageOf(languages, path)?.dialect;
  const grammar = dialect?.grammarOf(path);
  if (dialect && grammar && checkingScripts.includes(path) && !own?.testsIn)
    return scriptSplitter(grammar, dialect);
  return own ?? (/^\.env(?:\.|$)/.test(posix.basename(path)) ? dotenvSplitter : undefined);
}

/** A program that merely has an `assert` somewhere is no check: the failure or its name must say so. */
async function findCheckingScripts(
  languages: Languages,
  tree: Tree,
  { namedFiles }: ExpandedCommand,
  failures: LocatedFailure[],
): Promise<string[]> {
  const reported = failures
    .filter(({ failure }) => failure.kind === 'test' && failure.file)
    .flatMap(({ files }) => files);
  const onlyPrints = failures.every(({ failure }) => ['output', 'error-line'].includes(failure.kind));
  const found: string[] = [];
  for (const path of new Set([...namedFiles, ...reported.filter((file) => !isTestPath(file))])) {
    const lines = failures.flatMap(({ sites }) =>
      sites.filter((site) => site.path === path).map(({ line }) => line),
    );
    const isKnownToCheck =
      isNamedAsCheck(path) ||
      failures.some(({ failure, files }) => isFromRunner(failure) && files.includes(path));
    const checks = await readSource(
      languages,
      { path, text: await readIfSmall(tree, path) },
      (root, dialect) =>
        assertionsIn(root, dialect).map(({ node }) => {
          const hasFailed = lines.some(
            (line) => node.startPosition.row < line && line <= node.endPosition.row + 1,
          );
          const isGuard = node.type === 'if_statement';
          return isKnownToCheck || (!isGuard && (hasFailed || onlyPrints));
        }),
    );
    if (checks.includes(true)) found.push(path);
  }
  return found;
}
