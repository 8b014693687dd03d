import { type Failure, isFromRunner, NAME_SEPARATOR, type Reading } from '../../output/reading.js';
import { sameText } from '../../output/wildcards.js';
import { groupBy, uniqueBy, without } from '../../support/collections.js';
import { sameAssertion } from './assertion.js';
import { samePath } from './paths.js';
import { fatalSignal } from './signature.js';

/** Pairing by wildcards is quadratic, so it is for the few failures that plain equality leaves over. */
const MAX_INEXACT_PAIRS = 1_000_000;
const ENDING_COMPARED = 15;

export function isSameFailure(a: Reading, b: Reading): boolean {
  if (!sameStatus(a, b) || !sameFailedCounts(a, b)) return false;
  if (a.partial || b.partial) return (a.partial && showsPartOf(a, b)) || (b.partial && showsPartOf(b, a));
  const lacksNames = [...a.failures, ...b.failures].some(({ testUnknown }) => testUnknown);
  const [ours = [], theirs = []] = [a, b].map(({ failures }) =>
    lacksNames ? asAssertions(failures) : failures,
  );
  return ours.length === theirs.length && unmatched(ours, theirs).length === 0;
}

/** Without their tests' names, equal assertions of two tests cannot be told from one that is repeated. */
function asAssertions(failures: Failure[]): Failure[] {
  const nameless = failures.map((failure) => ({ ...failure, testUnknown: true }));
  return uniqueBy(nameless, ({ detail }) => detail.join('\n'));
}

/** The failures that have no equal of their own among `others`. */
export function unmatched(failures: Failure[], others: Failure[]): Failure[] {
  const exactly = ({ name, file, detail, extra }: Failure): string =>
    JSON.stringify([name, file, detail, extra]);
  const left = without(failures, others, exactly);
  const candidates = groupBy(without(others, failures, exactly), ({ name }) => flatName(name));
  const loose = new Set([...candidates.values()].flat());
  return left.filter((failure) => {
    const isEqual = (other: Failure): boolean =>
      loose.has(other) && sameSubject(failure, other) && sameDetail(failure, other);
    const isAffordable = left.length * loose.size <= MAX_INEXACT_PAIRS;
    const pool = failure.name || isAffordable ? candidates.get(flatName(failure.name)) : undefined;
    const equal = pool?.find(isEqual) ?? (isAffordable ? [...loose].find(isEqual) : undefined);
    return !(equal && loose.delete(equal));
  });
}

/** Whether two failures are of one test or file, whatever they say. */
export function sameSubject(a: Failure, b: Failure): boolean {
  if (a.file && b.file && !samePath(a.file, b.file)) return false;
  if (a.testUnknown || b.testUnknown) return sameText(a.detail[0] ?? a.name, b.detail[0] ?? b.name);
  const endsWith = (whole: Failure, part: Failure): boolean =>
    Boolean(part.suitesUnknown) && whole.name.endsWith(NAME_SEPARATOR + part.name);
  return sameText(flatName(a.name), flatName(b.name)) || endsWith(a, b) || endsWith(b, a);
}

/** Reporters differ in what they put between a suite and its test. */
export function flatName(name: string): string {
  return name.replaceAll(NAME_SEPARATOR, ' ');
}

function sameDetail(a: Failure, b: Failure): boolean {
  if ((a.varies || b.varies) && sameAssertion(a, b)) return true;
  const length = Math.min(a.cut ? a.detail.length : Infinity, b.cut ? b.detail.length : Infinity);
  return (
    sameLines(a.detail.slice(0, length), b.detail.slice(0, length)) &&
    (!a.extra || !b.extra || a.cut || b.cut || sameLines(a.extra, b.extra))
  );
}

function sameLines(a: string[], b: string[]): boolean {
  if (a.length === b.length) return a.every((line, index) => sameText(line, b[index] ?? ''));
  // A private key takes many lines, and its placeholder one.
  const [x, y] = [a.join('\n'), b.join('\n')];
  return /<redacted:[^>]*(?:key|pem)/i.test(x + y) && sameText(x, y);
}

function sameStatus(a: Reading, b: Reading): boolean {
  const [x, y] = [fatalSignal(a), fatalSignal(b)];
  if (x && y) return x === y;
  return a.exitCode === b.exitCode || (Boolean(x ?? y) && (x ? b : a).exitCode === null);
}

function sameFailedCounts(a: Reading, b: Reading): boolean {
  return a.runners.every(({ tool, counts }) => {
    const other = b.runners.find((runner) => runner.tool === tool)?.counts;
    // A tail may hold the totals of only the last of several runs.
    const isPart = (part: Reading, mine: number, theirs: number): boolean =>
      part.partial && mine === 0 && theirs > 0;
    return (
      !counts ||
      !other ||
      counts.failed === other.failed ||
      isPart(a, counts.failed, other.failed) ||
      isPart(b, other.failed, counts.failed)
    );
  });
}

/** A run that is known only in part is compared on what that part shows. */
function showsPartOf(part: Reading, whole: Reading): boolean {
  const named = part.failures.filter((failure) => isFromRunner(failure) || failure.kind === 'diagnostic');
  const shown = named.length > 0 ? named : part.failures.filter(({ kind }) => kind !== 'output');
  // The heading that names a failure's file may be in the part that is lost.
  const placeless = shown.map((failure) =>
    isFromRunner(failure) ? { ...failure, file: undefined } : failure,
  );
  const left = unmatched(placeless, whole.failures);
  if (shown.length > 0 && left.length === 0) return true;

  // What is left may be the end of a failure whose start is lost.
  const isAmong = (lines: string[], others: string[]): boolean =>
    lines.every((line) => others.some((other) => sameText(line, other)));
  const isFragment = (failure: Failure): boolean =>
    whole.failures.some(
      (other) =>
        (failure.detail.length > 0 || sameSubject(failure, other)) && isAmong(failure.detail, other.detail),
    );
  if (named.length > 0)
    return (
      left.length === 1 &&
      left[0] === placeless[0] &&
      left.every((failure) => failure.startUnknown && isFragment(failure))
    );
  const ending = part.ending.slice(-ENDING_COMPARED);
  const isExplained =
    whole.failures.some(isFromRunner) ||
    left
      .slice(0, ENDING_COMPARED)
      .every((failure) => isFragment(failure) || isAmong(failure.detail, whole.ending));
  return ending.length > 0 && isAmong(ending, whole.ending) && isExplained;
}
