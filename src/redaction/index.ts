import { findArguments, isSecretSetting } from './arguments.js';
import { findAssignments, ruleFor } from './assignments.js';
import { throughColours } from './colours.js';
import { findCredentials } from './credentials.js';
import { createHomeSearch } from './home-folder.js';
import { knownValues, type Variables } from './known-values.js';
import { findKeyFileLines, findPrivateKeys } from './private-keys.js';
import { byLine, HOME_RULE, merged, type Span } from './span.js';
import { createStream, type RedactingStream } from './stream.js';
import { findTokens } from './tokens.js';
import { createValueSearch } from './value-search.js';

export type { RedactingStream };

export const RULES_VERSION = 1;

const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kts?|rb|php|cs|swift|scala|c|cc|cpp|h|hpp|vue|svelte)$/;

interface RedactorOptions {
  env: Variables;
  /** The variables of each of the project's ignored `.env` files. */
  dotenvValues?: Variables | Variables[];
  home?: string;
}

export interface Redactor {
  /** With a file's path, source code is told from settings. */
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

export function createRedactor({ env, dotenvValues = [], home }: RedactorOptions): Redactor {
  const findKnown = createValueSearch(knownValues(env, [dotenvValues].flat(), findByForm));
  const findHome = createHomeSearch(home);
  const counts: Record<string, number> = {};

  const find = (text: string, file = ''): Span[] =>
    throughColours(text, (plain) =>
      merged([...findByForm(plain, file), ...findKnown(plain), ...findHome(plain)]).flatMap((span) =>
        byLine(plain, span),
      ),
    );

  const render = (text: string, spans: Span[], from = 0, to = text.length): string => {
    let result = '';
    let position = from;
    for (const { start, end, rule } of spans) {
      if (end <= from || start >= to) continue;
      result +=
        text.slice(position, Math.max(position, start)) + (rule === HOME_RULE ? '~' : `<redacted:${rule}>`);
      counts[rule] = (counts[rule] ?? 0) + 1;
      position = end;
    }
    return result + text.slice(position, to);
  };

  return {
    text: (text, file) => render(text, find(text, file)),
    diff: (diff) =>
      diff
        .split(/(?<=\n)(?=diff --git )/)
        .map((section) => render(section, find(section.replace(/(?<=^|\n)[+-]/g, ' '), fileOf(section))))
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
    ...findAssignments(text, SOURCE_FILE.test(file)),
  ];
}

function fileOf(section: string): string {
  return /^(?:\+\+\+ "?b|--- "?a)\/([^\t\r\n"]+)/m.exec(section)?.[1] ?? '';
}
