import { extname } from 'node:path';
import { without } from '../collections.js';
import { baseName, samePath } from '../identity/paths.js';
import { anyOf } from '../readers/lines.js';
import type { FileChange, Reading } from '../reading.js';
import { parseSource, RUST_DOC_TEST, type Source } from './source.js';

const TEST_PATH =
  /(?:^|\/)(?:tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|e2e|snapshots|golden|fixtures)\/|(?:^|[/._-])(?:tests?|specs?)\.[\w.]+$|(?:^|\/)(?:test[_-][^/]*|conftest\.py)$|(?:Tests?|IT|Spec)\.(?:java|kt|scala|groovy|cs)$|\.(?:snap|snapshot|golden|ambr|bats)$/;
const CHECK_SCRIPT = /(?:^|[._-])(?:check|verify|repro|smoke|assert|validate)/i;
const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|go|rs|java|kts?|scala|groovy|c|cc|cpp|h|hpp|cs|rb|pl|php|sh|bash|bats)$/;
const HOLDS_CHECKS = /\bassert|\bAssertionError\b|\bexpect\(|#\[test\]/;
/** Tests that stand in the file whose code they check. */
const INLINE_TESTS = new Map([
  ['.rs', anyOf([/#\[(?:cfg\(test\)|test)\][\s\S]*/, RUST_DOC_TEST], 'g')],
  ['.py', />>> .*(?:\n[ \t]*(?!\x22{3}|'{3})\S.*)*/g],
]);

/** A changed file, ready to be searched. */
export interface Edit extends FileChange {
  old: Source;
  now: Source;
  /** Lines of code, trimmed and without comments. */
  added: string[];
  removed: string[];
  isCode: boolean;
  /** A test, its data, or a script that the command runs as its check. */
  isTest: boolean;
}

export function editOf(change: FileChange, failing: Reading, argv: string[]): Edit {
  const { path } = change;
  const old = parseSource(path, change.before);
  const now = parseSource(path, change.after);
  const isCode = isCodeFile(path) || Boolean(change.before?.startsWith('#!'));
  const words = [...argv, ...failing.scripts].flatMap((text) => text.split(/[\s;&|]+/));
  const isRun = words.some((word) => word !== '' && samePath(word, path));
  const isNamed = TEST_PATH.test(path) || (isCode && isRun && CHECK_SCRIPT.test(baseName(path)));
  // A file can be a test and the code under test at once.
  const isMixed =
    !isNamed && isCode && ((isRun && HOLDS_CHECKS.test(old.structure)) || inlineTestsChanged(change));
  const [oldLines, nowLines] = isCode
    ? [linesOf(old.code), linesOf(now.code)]
    : [linesOf(change.before), linesOf(change.after)];
  return {
    ...change,
    old,
    now,
    added: without(nowLines, oldLines),
    removed: without(oldLines, nowLines),
    isCode,
    isTest: isNamed || isMixed,
  };
}

export function isCodeFile(path: string): boolean {
  return CODE.test(path);
}

/** The added lines, comments included. */
export function addedText({ before, after }: FileChange): string[] {
  return without(linesOf(after), linesOf(before));
}

/** The first line that gives a file more matches of a pattern than it had. Moving a line adds none. */
export function newMatch(
  { added, removed }: Pick<Edit, 'added' | 'removed'>,
  pattern: RegExp,
): string | undefined {
  const matching = (lines: string[]): string[] => lines.filter((line) => pattern.test(line.slice(0, 2000)));
  return matching(added).length > matching(removed).length ? matching(added)[0] : undefined;
}

function inlineTestsChanged({ path, before, after }: FileChange): boolean {
  const pattern = INLINE_TESTS.get(extname(path));
  return (
    pattern !== undefined && String(before?.match(pattern) ?? '') !== String(after?.match(pattern) ?? '')
  );
}

function linesOf(text: string | null): string[] {
  return (text ?? '')
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}
