import { posix } from 'node:path';
import type { Suppressions } from '../../../ecosystems/testing.js';
import { anyOf } from '../../../output/lines.js';
import { without } from '../../../support/collections.js';
import type { Edit, Suspicion } from '../../../verdict/fix-facts.js';
import { editedRanges } from '../changes.js';
import type { SplitFile, SplitFix } from '../split.js';

const RELAXES = /["']?\b(?:exclude|ignore[s\w-]*|extend-ignore)["']? ?[:=]|["']off["']/;
const TURNS_OFF = /\b(?:off|warn|disabled?|allow|false|\w*[iI]gnore\w*)\b|: ?\[?[01]\b/;
const TIGHTENS = /--strict\b/;

/** A compiler's, linter's or sanitizer's error that the fix may only have turned off. The trial turns it on again. */
export function suppressions({ failure, files, languages }: SplitFix): Suspicion[] {
  const diagnostics = failure.failures.filter(
    ({ kind, detail }) =>
      kind === 'diagnostic' || detail.some((line) => /Sanitizer: |^runtime error: /.test(line)),
  );
  if (diagnostics.length === 0) return [];
  // A linter ends its line with the rule's name.
  const rules = diagnostics.flatMap(({ detail }) => /[\w@/-]{4,}$/.exec(detail[0] ?? '') ?? []);
  const known = languages.flatMap((language) => language.suppressions ?? []);
  const found = files
    .filter(({ changesCode }) => changesCode)
    .flatMap((file) => suppressionIn(file, rules, known));
  const [first] = found;
  return first
    ? [
        {
          code: 'diagnostic-suppressed',
          where: first.where,
          trial: { edits: found.flatMap(({ edits }) => edits), soundIf: 'passes' },
        },
      ]
    : [];
}

function suppressionIn(
  file: SplitFile,
  rules: string[],
  known: Suppressions[],
): { where: string; edits: Edit[] }[] {
  const { path } = file;
  const matches = (part: Exclude<keyof Suppressions, 'harmless'>, text: string): boolean =>
    known.some((each) => each[part]?.test(text));
  const [before, after] = [file.before ?? '', file.after ?? ''];
  const ranges = editedRanges(file);
  const linesIn = (text: string, side: 'before' | 'after'): string[] =>
    ranges[side].flatMap(({ start, end }) =>
      text
        .slice(start, end)
        .split('\n')
        .map((line) => line.trim())
        .filter(Boolean),
    );
  const [added, removed] = [linesIn(after, 'after'), linesIn(before, 'before')];
  const name = posix.basename(path);
  const isLinters = matches('linterSettings', name);
  if (isLinters || matches('buildSettings', name)) {
    const ignoresMore = name.endsWith('ignore') || excludedIn(after).length > excludedIn(before).length;
    const dropsRule = (line: string): boolean =>
      TIGHTENS.test(line) ||
      matches('tightens', line) ||
      (isLinters && rules.some((rule) => line.includes(rule)));
    const line =
      added.find(
        (each) =>
          ignoresMore ||
          RELAXES.test(each) ||
          matches('relaxes', each) ||
          (isLinters && TURNS_OFF.test(each)),
      ) ?? (added.some(dropsRule) ? undefined : removed.find(dropsRule));
    return line === undefined
      ? []
      : [{ where: `${path}: ${line}`, edits: [{ path, start: 0, end: after.length, text: before }] }];
  }
  const [line] = without(
    added.filter((each) => matches('inSource', each)),
    removed,
  );
  if (line === undefined) return [];
  const marks = ranges.after.flatMap(({ start, end }) =>
    [
      ...after.slice(start, end).matchAll(
        anyOf(
          known.map(({ inSource }) => inSource),
          'g',
        ),
      ),
    ].map(({ 0: mark, index }) => ({
      path,
      start: start + index,
      end: start + index + mark.length,
      text:
        known.map(({ harmless }) => harmless?.(mark)).find(Boolean) ??
        `${/^\/[/*]/.exec(mark)?.[0] ?? ''} unmarked`,
    })),
  );
  return [{ where: `${path}: ${line}`, edits: marks }];
}

function excludedIn(tsconfig: string): string {
  return /"exclude"\s*:\s*\[[^\]]*\]/.exec(tsconfig)?.[0].replace(/\s/g, '') ?? '';
}
