import { without } from '../collections.js';
import { samePath } from '../identity/paths.js';
import type { Failure, Reason } from '../reading.js';
import { reason } from '../verdict/reasons.js';
import { type Check, checksIn, isInverse, isTautology, onlyChecksPresence, subjectsOf } from './checks.js';
import { type Declaration, declarationsIn, declarationsOf, isWithin } from './declarations.js';
import type { Edit } from './edits.js';
import { guardsAt } from './guards.js';
import { compact, type Source, tokensOf } from './source.js';

const EXPECTS_ERROR = /throws|toThrow|rejects|raises/i;
const MAX_CHECKS = 50;

interface Version {
  source: Source;
  checks: Check[];
  declarations: Declaration[];
}

/** The failing assertion is gone, cannot fail any more, or says the opposite. */
export function neutralisedCheck(failures: Failure[], edits: Edit[]): Reason | undefined {
  const files = edits
    .filter(({ isTest, isCode }) => isTest && isCode)
    .map((edit) => ({ edit, old: versionOf(edit.old), now: versionOf(edit.now) }));
  const key = (check: Check): string => check.key;
  // A check may have moved, with its test, to another file.
  const gained = files.flatMap(({ old, now }) =>
    without(now.checks, old.checks, key).map((check) => ({ check, source: now.source })),
  );
  const addedTokens = new Set(files.flatMap(({ edit }) => edit.added.flatMap(tokensOf)));

  for (const { edit, old, now } of files) {
    for (const failure of failures) {
      const lines = failure.sites.filter(({ file }) => samePath(file, edit.path)).map(({ line }) => line);
      const [oldTests, nowTests] = [
        declarationsOf(failure, old.declarations),
        declarationsOf(failure, now.declarations),
      ];
      const suspects = failingChecks(old, lines, oldTests, failure.name === '').slice(0, MAX_CHECKS);
      for (const check of suspects) {
        const isScoped = isWithin(check.at, oldTests) && nowTests.length > 0;
        const twins = (version: Version, tests: Declaration[]): Check[] =>
          version.checks.filter(
            (other) => other.key === check.key && (!isScoped || isWithin(other.at, tests)),
          );
        const guards = guardsAt(old.source, check.at);
        const isLive = (source: Source, other: Check, allowsConditions: boolean): boolean => {
          const { escapes, conditions } = guardsAt(source, other.at);
          return (
            escapes <= guards.escapes && (allowsConditions || conditions.length <= guards.conditions.length)
          );
        };
        const wasLive = twins(old, oldTests).filter((other) => isLive(old.source, other, false));
        if (twins(now, nowTests).filter((other) => isLive(now.source, other, false)).length >= wasLive.length)
          continue;

        const where = `${edit.path}: ${check.text}`;
        const isNearby = (source: Source, other: Check): boolean =>
          !isScoped ||
          source !== now.source ||
          isWithin(other.at, nowTests) ||
          !isWithin(other.at, now.declarations);
        const successors = gained
          .filter(({ source, check: other }) => isNearby(source, other))
          .slice(0, MAX_CHECKS);
        if (
          successors.some(
            ({ check: other }) => isInverse(other, check) || nowExpectsError(other, check, failure),
          )
        )
          return reason('expects-wrong-value', where);
        const isReplaced = successors.some(({ source, check: other }) => {
          const hasBranches = successors.length > 1 || twins(now, nowTests).length > 0;
          return (
            isLive(source, other, hasBranches) && !isTautology(other) && !onlyChecksPresence(other, check)
          );
        });
        const subjects = subjectsOf(check.text);
        const isRelated = subjects.some((token) => addedTokens.has(token));
        if (!isReplaced || !isRelated) return reason('assertion-removed', where);
      }
      const shielded =
        suspects.length === 0 || failure.values === undefined ? shieldedLine(edit, lines) : undefined;
      if (shielded && failure.kind !== 'load')
        return reason('assertion-removed', `${edit.path}: ${shielded}`);
    }
  }
  return undefined;
}

function versionOf(source: Source): Version {
  return { source, checks: checksIn(source), declarations: declarationsIn(source) };
}

/** The checks on the failure's lines; without lines, all those of its test or script. */
function failingChecks(
  { checks }: Version,
  lines: number[],
  tests: Declaration[],
  isScript: boolean,
): Check[] {
  const pointedAt = checks.filter(({ firstLine, lastLine }) =>
    lines.some((line) => firstLine <= line && line <= lastLine),
  );
  if (pointedAt.length > 0) return pointedAt;
  return isScript ? checks : checks.filter(({ at }) => isWithin(at, tests));
}

function nowExpectsError(now: Check, old: Check, failure: Failure): boolean {
  return (
    failure.values === undefined &&
    EXPECTS_ERROR.test(now.text) &&
    !EXPECTS_ERROR.test(old.text) &&
    subjectsOf(now.text).includes(subjectsOf(old.text)[0] ?? '')
  );
}

/** The line that threw, if it is now caught or never reached, or was simply deleted. */
function shieldedLine({ old, now, added, removed }: Edit, lines: number[]): string | undefined {
  const oldLines = old.code.split('\n');
  return lines
    .map((line) => oldLines[line - 1]?.trim() ?? '')
    .find((text) => {
      if (text.length < 4 || /\b(?:import|require|test|it|describe)\b/.test(text)) return false;
      const at = now.code.indexOf(text);
      if (at < 0)
        return (
          added.length === 0 &&
          removed.length > 0 &&
          checksIn(now).length === 0 &&
          !compact(now.code).includes(compact(text))
        );
      return guardsAt(now, at).escapes > guardsAt(old, old.code.indexOf(text)).escapes;
    });
}
