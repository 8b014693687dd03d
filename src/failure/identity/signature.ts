import { constants } from 'node:os';
import { type Failure, NAME_SEPARATOR, type Reading } from '../../output/reading.js';
import { sha256 } from '../../support/hash.js';
import { printable } from '../../support/printable.js';

const KEY_LINES = 12;
const KEY_LINE_LENGTH = 300;

type Status = Pick<Reading, 'exitCode' | 'signal'>;

export function signatureOf({ exitCode, signal }: Status, failures: Failure[]): string {
  const digest = sha256(failures.map(fingerprint).sort().join('\n\n'));
  return `${signal ?? (exitCode === null ? 'signal' : `exit${exitCode}`)}:${digest.slice(0, 16)}`;
}

/** The signal that ended a run. A shell reports it as 128 plus its number. */
export function fatalSignal({ exitCode, signal }: Status): string | undefined {
  return signal ?? Object.entries(constants.signals).find(([, number]) => exitCode === 128 + number)?.[0];
}

/** What a person reads first: a share of the lines for each failure. */
export function keyLinesOf(failures: Failure[]): string[] {
  const shown = failures[0]?.kind === 'output' ? failures.slice(-KEY_LINES) : failures.slice(0, KEY_LINES);
  const share = Math.max(3, Math.floor(KEY_LINES / shown.length) - 1);
  return shown
    .flatMap((failure) => {
      const lines = tellingLines(failure, share);
      if (failure.kind === 'diagnostic' && failure.name) return [`${failure.name}: ${lines.join(' ')}`];
      return failure.name ? [failure.name, ...lines] : lines;
    })
    .slice(0, KEY_LINES)
    .map((line) => printable(line).slice(0, KEY_LINE_LENGTH));
}

/** The message, and then a diff's changed lines rather than its context. */
function tellingLines({ detail }: Failure, count: number): string[] {
  const isLegend = (line: string): boolean => /^[-+] (?:actual - |Expected$|Received$)/.test(line);
  const changed = detail.slice(1).filter((line) => /^[-+]/.test(line) && !isLegend(line));
  return (detail.length > count && changed.length > 0 ? [...detail.slice(0, 1), ...changed] : detail).slice(
    0,
    count,
  );
}

/** How much of a path is known depends on the run, so only its last name goes in. */
function fingerprint({ name, detail }: Failure): string {
  return [name.replaceAll(NAME_SEPARATOR, ' '), ...detail]
    .join('\n')
    .replace(/<(?:root|project|home|dir)>(?:[^\s'"]*\/)?/g, '<dir>/');
}
