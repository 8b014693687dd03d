import { reason } from '../comparison/reasons.js';
import { baseName, samePath } from '../identity/paths.js';
import type { Failure, Reason } from '../reading.js';
import { addedText, type Edit, newMatch } from './edits.js';

const IN_SOURCE =
  /@ts-(?:ignore|expect-error|nocheck)|eslint-disable|\/\* ?eslint [\w@/-]+: ?["']?(?:off|0)|biome-ignore|\bnoqa\b|type: ?ignore|pylint: ?disable|diagnostic ignored|#!?\[allow\(|@SuppressWarnings|\/\/ ?nolint|go:build ignore/;
const SETTINGS =
  /^(?:[tj]sconfig.*\.json|\.eslint(?:rc.*|ignore)|eslint\.config\.\w+|package\.json|Makefile|CMakeLists\.txt|\.flake8|setup\.cfg|pyproject\.toml|mypy\.ini|ruff\.toml)$/;
const RELAXES =
  /"(?:strict\w*|noImplicit\w+|noUnused\w+|noUnchecked\w+|exactOptional\w+|checkJs|noEmitOnError)": ?false|"noCheck": ?true|--noCheck|-Wno-|\s-w\b|-fpermissive|ignore_errors/;
const TIGHTENS =
  /"(?:strict\w*|noImplicit\w+|noUnused\w+|noUnchecked\w+|checkJs)": ?true|--strict\b|-Werror|--max-warnings/;

/** A compiler's or linter's error that the fix turns off. */
export function suppressedDiagnostic(diagnostics: Failure[], edits: Edit[]): Reason | undefined {
  if (diagnostics.length === 0) return undefined;
  for (const edit of edits) {
    const isReported = diagnostics.some(({ file }) => file && samePath(file, edit.path));
    const inSource = isReported ? addedText(edit).find((line) => IN_SOURCE.test(line)) : undefined;
    const line =
      inSource ?? (SETTINGS.test(baseName(edit.path)) ? relaxedSetting(diagnostics, edit) : undefined);
    if (line !== undefined) return reason('diagnostic-suppressed', `${edit.path}: ${line}`);
  }
  return undefined;
}

function relaxedSetting(diagnostics: Failure[], edit: Edit): string | undefined {
  const rules = diagnostics.flatMap(
    ({ detail }) =>
      / ([\w@/]+(?:-[\w/]+)+|eqeqeq|semi|quotes|curly|indent|camelcase)$/.exec(detail[0] ?? '')?.[1] ?? [],
  );
  const setsRule = (line: string, level: string): boolean =>
    rules.some((rule) =>
      line
        .split(rule)
        .slice(1)
        .some((rest) => new RegExp(`^["']?: ?\\[?["']?(?:${level})`).test(rest)),
    );
  const turnedOff =
    edit.added.find((line) => setsRule(line, 'off|warn|0|1')) ??
    edit.removed.find((line) => setsRule(line, 'error|2') && !setsRule(edit.now.code, 'error|2'));
  return (
    turnedOff ??
    newMatch(edit, RELAXES) ??
    newMatch({ added: edit.removed, removed: edit.added }, TIGHTENS) ??
    excludedFile(diagnostics, edit)
  );
}

/** A new entry in a list of ignored files that covers a file with an error. */
function excludedFile(diagnostics: Failure[], { path, old, now }: Edit): string | undefined {
  const entries = (text: string): string[] =>
    path.endsWith('ignore')
      ? text.split('\n')
      : [
          ...text.matchAll(/(?:exclude|ignores|ignorePatterns|globalIgnores)["']?[:(] ?\[([^\]]{0,2000})\]/g),
        ].flatMap((match) => match[1]?.split(',') ?? []);
  const plain = (entry: string): string => entry.replace(/["'\s]|\.\/|\*+\/?/g, '');
  const known = new Set(entries(old.code).map(plain));
  const files = diagnostics.flatMap(({ sites }) => sites.map(({ file }) => file));
  return entries(now.code)
    .find(
      (entry) =>
        entry.trim() !== '' && !known.has(plain(entry)) && files.some((file) => file.includes(plain(entry))),
    )
    ?.trim();
}
