import { isSourceFile } from '../ecosystems/files.js';
import { findArguments, isSecretSetting } from './arguments.js';
import { findAssignments, ruleFor } from './assignments.js';
import { throughColours } from './colours.js';
import { findCredentials } from './credentials.js';
import { findInFile } from './file-contents.js';
import { createHomeSearch, createProjectSearch, PROJECT_RULE } from './folders.js';
import { knownValues, type Variables } from './known-values.js';
import { findKeyFileLines, findPrivateKeys } from './private-keys.js';
import { findRegistryTokens } from './registry-links.js';
import { byLine, merged, type Span } from './span.js';
import { createStream, type RedactingStream } from './stream.js';
import { findTokens } from './tokens.js';
import { createValueSearch } from './value-search.js';

export type { RedactingStream };

export const RULES_VERSION = 2;

interface RedactorOptions {
  env: Variables;
  /** The uncommitted variables of each of the project's `.env` files. */
  dotenvValues?: Variables | Variables[];
  /** What the project's uncommitted key files hold. */
  fileSecrets?: string[];
  home?: string;
  /** The project's folder, and the names under which the reporter logs in. */
  project?: { root: string; users: string[] };
}

export interface Redactor {
  /** With a file's path, its name and folder count as evidence. */
  text(text: string, file?: string): string;
  /** Keeps every line and its sign, so the hunks' counts stay right. */
  diff(diff: string): string;
  argv(argv: readonly string[]): string[];
  variable(name: string, value: string): string;
  /** Gives out the text in large batches, in bounded memory. Use one stream for each pipe. */
  stream(onText: (text: string) => void): RedactingStream;
  /** Removals so far, by rule. */
  counts(): Record<string, number>;
}

export function createRedactor(options: RedactorOptions): Redactor {
  const { env, dotenvValues = [], fileSecrets = [], home, project } = options;
  const findKnown = createValueSearch(knownValues(env, [dotenvValues].flat(), fileSecrets, findByForm));
  const findHome = createHomeSearch(home);
  const findProject = project && findHome(project.root).length === 0 && createProjectSearch(project);
  const counts: Record<string, number> = {};

  const find = (text: string, file = '', isDiff = false): Span[] =>
    throughColours(text, (plain) =>
      merged([
        ...findByForm(plain, file),
        ...findKnown(plain),
        ...findInFile(isDiff ? hunkLines(plain) : plain, file),
        ...findHome(plain),
        ...(findProject ? findProject(plain, file !== '') : []),
      ]).flatMap((span) => byLine(plain, span)),
    );

  const render = (text: string, spans: Span[], from = 0, to = text.length): string => {
    let result = '';
    let position = from;
    for (const { start, end, rule, standIn } of spans) {
      if (end <= from || start >= to) continue;
      result += text.slice(position, Math.max(position, start)) + (standIn ?? `<redacted:${rule}>`);
      if (rule !== PROJECT_RULE) counts[rule] = (counts[rule] ?? 0) + 1;
      position = end;
    }
    return result + text.slice(position, to);
  };

  return {
    text: (text, file) => render(text, find(text, file)),
    diff: (diff) =>
      diff
        .split(/(?<=\n)(?=diff --git )/)
        .map((section) =>
          render(section, find(section.replace(/(?<=^|\n)[+-]/g, ' '), fileOf(section), true)),
        )
        .join(''),
    argv(argv) {
      const line = argv.join(' ');
      const spans = merged([...find(line), ...findArguments(argv)]);
      let end = -1;
      return argv.map((word) => {
        end += word.length + 1;
        return render(line, spans, end - word.length, end);
      });
    },
    variable(name, value) {
      const whole = isSecretSetting(name, value)
        ? [{ start: 0, end: value.length, rule: ruleFor(name) }]
        : [];
      return render(value, merged([...find(value), ...whole]));
    },
    stream: (onText) => createStream(find, render, onText),
    counts: () => ({ ...counts }),
  };
}

function findByForm(text: string, file = ''): Span[] {
  return [
    ...findPrivateKeys(text),
    ...findKeyFileLines(text, file),
    ...findTokens(text),
    ...findCredentials(text),
    ...findRegistryTokens(text, file),
    ...findAssignments(text, isSourceFile(file)),
  ];
}

/** A file's diff with git's own words blanked out. A hunk's header goes on to quote a line of the file. */
function hunkLines(section: string): string {
  const blank = (text: string): string => text.replace(/[^\n]/g, ' ');
  return section.replace(/^[\s\S]*?(?=\n@@ |$)/, blank).replace(/^(?:@@ [^@\n]*@@|\\ .*)/gm, blank);
}

function fileOf(section: string): string {
  return /^(?:\+\+\+ "?b|--- "?a)\/([^\t\r\n"]+)/m.exec(section)?.[1] ?? '';
}
