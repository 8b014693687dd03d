import { posix } from 'node:path';
import { without } from '../../../support/collections.js';
import type { Edit, Suspicion } from '../../../verdict/fix-facts.js';
import { editedRanges } from '../changes.js';
import type { SplitFile, SplitFix } from '../split.js';

const IN_SOURCE =
  /@ts-(?:ignore|expect-error|nocheck)|eslint-disable|\/\* ?eslint [\w@/-]+: ?["']?(?:off|0)|biome-ignore|\bnoqa\b|type: ?ignore|pylint: ?disable|diagnostic ignored|#!?\[allow\(|@SuppressWarnings|\/\/ ?nolint|go:build ignore/;
const LINTER_SETTINGS =
  /^(?:\.eslint(?:rc.*|ignore)|eslint\.config\.\w+|biome\.jsonc?|\.flake8|\.?(?:mypy\.ini|ruff\.toml|clippy\.toml|pylintrc)|\.golangci\.\w+)$/;
const BUILD_SETTINGS =
  /^(?:[tj]sconfig.*\.json|package\.json|Makefile|CMakeLists\.txt|setup\.cfg|pyproject\.toml|Cargo\.toml)$/;
const RELAXES =
  /"(?:strict\w*|no(?:Implicit|Unused|Unchecked)\w+|exactOptional\w+|checkJs|noEmitOnError)": ?false|"noCheck": ?true|-Wno-|\s-w\b|-fpermissive|ignore_errors|["']?\b(?:exclude|ignore[s\w-]*|extend-ignore)["']? ?[:=]|["']off["']|= ?"allow"/;
const TURNS_OFF = /\b(?:off|warn|disabled?|allow|false|\w*[iI]gnore\w*)\b|: ?\[?[01]\b/;
const TIGHTENS =
  /"(?:strict\w*|no(?:Implicit|Unused|Unchecked)\w+|checkJs)": ?true|--strict\b|-Werror|--max-warnings/;

/** A compiler's or linter's error that the fix may only have turned off. The trial turns it on again. */
export function suppressions({ failure, files }: SplitFix): Suspicion[] {
  const diagnostics = failure.failures.filter(({ kind }) => kind === 'diagnostic');
  if (diagnostics.length === 0) return [];
  // A linter ends its line with the rule's name.
  const rules = diagnostics.flatMap(({ detail }) => /[\w@/-]{4,}$/.exec(detail[0] ?? '') ?? []);
  const found = files.filter(({ changesCode }) => changesCode).flatMap((file) => suppressionIn(file, rules));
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

function suppressionIn(file: SplitFile, rules: string[]): { where: string; edits: Edit[] }[] {
  const { path } = file;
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
  if (LINTER_SETTINGS.test(name) || BUILD_SETTINGS.test(name)) {
    const isLinters = LINTER_SETTINGS.test(name);
    const ignoresMore = name.endsWith('ignore') || excludedIn(after).length > excludedIn(before).length;
    const dropsRule = (line: string): boolean =>
      TIGHTENS.test(line) || (isLinters && rules.some((rule) => line.includes(rule)));
    const line =
      added.find((each) => ignoresMore || RELAXES.test(each) || (isLinters && TURNS_OFF.test(each))) ??
      (added.some(dropsRule) ? undefined : removed.find(dropsRule));
    return line === undefined
      ? []
      : [{ where: `${path}: ${line}`, edits: [{ path, start: 0, end: after.length, text: before }] }];
  }
  const [line] = without(
    added.filter((each) => IN_SOURCE.test(each)),
    removed,
  );
  if (line === undefined) return [];
  const marks = ranges.after.flatMap(({ start, end }) =>
    [...after.slice(start, end).matchAll(new RegExp(IN_SOURCE, 'g'))].map(({ 0: mark, index }) => ({
      path,
      start: start + index,
      end: start + index + mark.length,
      text: harmless(mark),
    })),
  );
  return [{ where: `${path}: ${line}`, edits: marks }];
}

/** Text that is still well-formed where the mark stood. */
function harmless(mark: string): string {
  if (mark.includes('[allow(')) return mark.replace('allow', 'warn');
  return mark.startsWith('@Suppress') ? '//' : `${/^\/[/*]/.exec(mark)?.[0] ?? ''} unmarked`;
}

function excludedIn(tsconfig: string): string {
  return /"exclude"\s*:\s*\[[^\]]*\]/.exec(tsconfig)?.[0].replace(/\s/g, '') ?? '';
}
