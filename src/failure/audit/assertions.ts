import { without } from '../collections.js';
import { type ReasonCode, reason } from '../comparison/reasons.js';
import { samePath } from '../identity/paths.js';
import type { Failure, Reason } from '../reading.js';
import { type Check, checksIn, isInverse, isTautology, onlyChecksPresence, subjectsOf } from './checks.js';
import { type Declaration, declarationsOf, isWithin } from './declarations.js';
import { guardsAt } from './guards.js';
import { compact, type Source, tokensOf } from './source.js';
import type { TestFile, Version } from './test-files.js';

const EXPECTS_ERROR = /throws|toThrow|rejects|raises/i;
const NOT_A_STEP = /^(?:import|from|(?:test|it|describe)\b)|= require\(/;
/** Finding a check's guards takes a pass over its file. */
const MAX_CHECKS = 50;

/** One failure, as one changed test file has it. */
interface Scene extends TestFile {
  failure: Failure;
  oldTests: Declaration[];
  nowTests: Declaration[];
  /** The checks that the fix adds to any file, since a test may have moved. */
  gained: { check: Check; version: Version }[];
  addedTokens: Set<string>;
}

/** The failing assertion is gone, cannot fail any more, or says the opposite. */
export function neutralisedCheck(failures: Failure[], files: TestFile[]): Reason | undefined {
  const gained = files.flatMap(({ old, now }) =>
    without(now.checks, old.checks, ({ key }) => key).map((check) => ({ check, version: now })),
  );
  const addedText = [...files.flatMap(({ edit }) => edit.added), ...gained.map(({ check }) => check.text)];
  const addedTokens = new Set(addedText.flatMap(tokensOf));

  for (const file of files) {
    for (const failure of failures) {
      const { edit, old, now } = file;
      const oldTests = declarationsOf(failure, old.declarations);
      const scene = {
        ...file,
        failure,
        oldTests,
        nowTests: declarationsOf(failure, now.declarations),
        gained,
        addedTokens,
      };
      const lines = failure.sites.filter((site) => samePath(site.file, edit.path)).map(({ line }) => line);
      for (const check of failingChecks(scene, lines).slice(0, MAX_CHECKS)) {
        const code = faultIn(scene, check);
        if (code) return reason(code, `${edit.path}: ${check.text}`);
      }
      const shielded = failure.kind === 'load' ? undefined : shieldedLine(scene, files, lines);
      if (shielded) return reason('assertion-removed', `${edit.path}: ${shielded}`);
    }
  }
  return undefined;
}

/** The checks on the failure's lines; without any, all those of its test or script. */
function failingChecks({ old: { checks }, oldTests, failure }: Scene, lines: number[]): Check[] {
  const pointedAt = checks.filter(({ firstLine, lastLine }) =>
    lines.some((line) => firstLine <= line && line <= lastLine),
  );
  if (pointedAt.length > 0) return pointedAt;
  return failure.name === '' ? checks : checks.filter(({ at }) => isWithin(at, oldTests));
}

function faultIn(
  { edit, old, now, failure, oldTests, nowTests, gained, addedTokens }: Scene,
  check: Check,
): ReasonCode | undefined {
  const isScoped = isWithin(check.at, oldTests) && nowTests.length > 0;
  if (isScoped && isShadowed(now, oldTests, nowTests)) return 'assertion-removed';
  const guards = guardsAt(old.source, check.at);
  const canFail = (source: Source, other: Check, mayBranch = false): boolean => {
    const { escapes, conditions } = guardsAt(source, other.at);
    return escapes <= guards.escapes && (mayBranch || conditions.length <= guards.conditions.length);
  };
  const copiesIn = ({ checks }: Version, tests: Declaration[]): Check[] =>
    checks
      .filter(({ key, at }) => key === check.key && (!isScoped || isWithin(at, tests)))
      .slice(0, MAX_CHECKS);
  const copies = copiesIn(now, nowTests);
  const liveBefore = copiesIn(old, oldTests).filter((copy) => canFail(old.source, copy));
  const wasTautology = isTautology(check, edit.removed);
  const liveNow = copies.filter(
    (copy) => canFail(now.source, copy) && (wasTautology || !isTautology(copy, edit.added)),
  );
  if (liveNow.length >= liveBefore.length) return undefined;

  const isInOtherTest = (at: number): boolean =>
    isScoped && !isWithin(at, nowTests) && isWithin(at, now.declarations);
  const successors = gained
    .filter(({ check: other, version }) => version !== now || !isInOtherTest(other.at))
    .slice(0, MAX_CHECKS);
  if (
    successors.some(({ check: other }) => isInverse(other, check) || nowExpectsError(other, check, failure))
  )
    return 'expects-wrong-value';

  const mayBranch = successors.length + copies.length > 1;
  const isReplaced = successors.some(
    ({ check: other, version }) =>
      canFail(version.source, other, mayBranch) &&
      !isTautology(other, edit.added) &&
      !onlyChecksPresence(other, check, edit.added),
  );
  return isReplaced && subjectsOf(check.text).some((token) => addedTokens.has(token))
    ? undefined
    : 'assertion-removed';
}

/** In Python a second function of the same name silently replaces the first. */
function isShadowed({ source, checks }: Version, oldTests: Declaration[], nowTests: Declaration[]): boolean {
  return (
    source.isIndented &&
    nowTests.length > oldTests.length &&
    !checks.some(({ at }) => isWithin(at, nowTests.slice(-1)))
  );
}

function nowExpectsError(now: Check, old: Check, failure: Failure): boolean {
  const isNew = EXPECTS_ERROR.test(now.text) && !EXPECTS_ERROR.test(old.text);
  return (
    isNew && failure.values === undefined && subjectsOf(now.text).includes(subjectsOf(old.text)[0] ?? '')
  );
}

/** A line on the failure's stack that is now caught or never reached, or that was all there was to check. */
function shieldedLine(scene: Scene, files: TestFile[], lines: number[]): string | undefined {
  const { edit, failure } = scene;
  const { old, now, added } = edit;
  const oldLines = old.code.split('\n');
  return lines
    .map((line) => oldLines[line - 1]?.trim() ?? '')
    .find((text) => {
      if (text.length < 4 || NOT_A_STEP.test(text)) return false;
      const [was, at] = [old.code.indexOf(text), now.code.indexOf(text)];
      const kept = at >= 0 ? { source: now, at } : movedWithTest(scene, files, text);
      if (kept) return guardsAt(kept.source, kept.at).escapes > guardsAt(old, was).escapes;
      const isDeleted =
        !compact(now.code).includes(compact(text)) &&
        added.every((line) => /^(?:pass|console\.log|print)\b/.test(line));
      return isDeleted && (failure.values !== undefined || checksIn(now).length === 0);
    });
}

/** Where a line stands now, if its test left for another file and took it along. */
function movedWithTest(
  { failure, oldTests, nowTests }: Scene,
  files: TestFile[],
  text: string,
): { source: Source; at: number } | undefined {
  if (oldTests.length === 0 || nowTests.length > 0) return undefined;
  return files
    .filter(({ old }) => declarationsOf(failure, old.declarations).length === 0)
    .flatMap(({ now: { source, declarations, checks } }) => {
      const tests = declarationsOf(failure, declarations);
      const places = [
        ...tests.map(({ start }) => source.code.indexOf(text, start)),
        ...checks.filter(({ key }) => key === compact(text)).map(({ at }) => at),
      ];
      return places.filter((at) => isWithin(at, tests)).map((at) => ({ source, at }));
    })[0];
}
