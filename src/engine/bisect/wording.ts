import { listSome } from '../../support/list-some.js';
import { shellCommand } from '../../support/shell.js';
import { byVersion } from './releases.js';
import type { BisectReport, Cause, Untried } from './report.js';

/** A factor brings its own words. */
export interface WordedCause extends Cause {
  words?: { good: string; bad: string } | undefined;
  /** Where it begins, for a cause that is no release. */
  sentence?: string;
}

export interface Answer extends Pick<BisectReport, 'verdict' | 'summary' | 'failingCommand'> {
  minimal?: WordedCause[];
  untried?: Untried[];
}

export function labelOf(chosen: WordedCause[]): string {
  return chosen.length > 3
    ? `${chosen.length} differences`
    : listSome(chosen.map(badPhrase)) || 'the passing side';
}

export function causeSentence(minimal: WordedCause[]): string {
  const all = new Intl.ListFormat('en').format(minimal.map(badPhrase));
  const instead = new Intl.ListFormat('en', { type: 'disjunction' }).format(minimal.map(goodPhrase));
  const together = minimal.length > 1 ? ' together' : '';
  return [
    `It fails only with ${all}${together}, and passes with ${instead}.`,
    ...minimal.flatMap(boundarySentence),
  ].join(' ');
}

/** Options can undo a variable or the clock: the replay then passes, where the plain one fails. */
export function replayCommandFor(minimal: Cause[], capsule: string): string | undefined {
  const options = minimal.map(undoingOptions).find((each) => each !== undefined);
  return options && shellCommand(['twin', 'replay', capsule, ...options]);
}

function undoingOptions({ category, key, good, lastGood }: Cause): string[] | undefined {
  if (good === null) return undefined;
  if (category === 'timezone') return ['--env', `TZ=${good}`];
  if (category === 'clock') return ['--clock', good];
  if (category === 'env' || key === 'LANG') return ['--env', `${key}=${good}`];
  return category === 'source' && key === 'commit' ? ['--ref', lastGood ?? good] : undefined;
}

function badPhrase(cause: WordedCause): string {
  if (cause.words) return cause.words.bad;
  if (cause.category !== 'source' || cause.key !== 'diff') return phrase(cause, cause.bad);
  if (cause.bad === null) return 'no diff';
  return cause.files ? `the reporter's changes to ${listSome(cause.files)}` : "the reporter's diff";
}

export function goodPhrase(cause: WordedCause): string {
  if (cause.words) return cause.words.good;
  if (cause.category !== 'source' || cause.key !== 'diff') return phrase(cause, cause.good);
  return cause.good === null ? 'no diff' : "the passing side's diff";
}

function phrase({ category, key }: Cause, value: string | null): string {
  if (value === null) return `no ${key}`;
  if (category === 'source') return `commit ${value.slice(0, 12)}`;
  return `${key === 'node' ? 'Node' : key} ${value}`;
}

function boundarySentence({ key, lastGood, firstBad, sentence }: WordedCause): string[] {
  if (sentence) return [sentence];
  if (!lastGood || !firstBad) return [];
  return byVersion(lastGood, firstBad) < 0
    ? [`The last good release of ${key} is ${lastGood}, and the first bad one ${firstBad}.`]
    : [`${key} fails up to ${firstBad}, and passes from ${lastGood}.`];
}
