import type { Capsule } from '../capsule/schema.js';
import type { Host, Recorded } from './host.js';
import type { Setup } from './setup.js';
import type { Change, Situation } from './situation.js';

export const differenceCategories = [
  'env',
  'timezone',
  'locale',
  'runtime',
  'tool',
  'package',
  'build',
  'source',
  'file',
  'clock',
  'system',
  'seed',
  'order',
] as const;

export type DifferenceCategory = (typeof differenceCategories)[number];

/** One way in which two computers differ. */
export interface Factor {
  probe?(host: Host): Recorded | Promise<Recorded>;
  /** What the reporter had. */
  read(capsule: Capsule): Change;
  /** For a value that is slow or intrusive to apply: what runs in its place while the failure shows without it. */
  standIn?(own: Situation): Change | undefined;
  apply(situation: Situation, setup: Setup): void;

  /** What the reporter may have had, where the capsule does not say. */
  guesses?(own: Situation, clues: Clues): Change[];
  /** What the project's authors most likely have. */
  usual(own: Situation): Change;
  /** Further values under which a failure may go away. */
  others?(own: Situation, clues: Clues): Change[];
  /** Values that keep one part of this one, to find the part that matters. */
  parts?(own: Situation): Change[];

  differences(good: Situation, bad: Situation): FactorDifference[];
  /** Its value in a change, if that has one. */
  word?(change: Change): string | undefined;
  /** What a comparison of two capsules shows. */
  facts(capsule: Capsule, other: Capsule): Partial<Record<DifferenceCategory, Facts>>;
  /** For the summary of a capsule, where it has no row of its own. */
  describe?(capsule: Capsule): string | undefined;
  /** What of it the capsule lacks, or no machine can copy. */
  gaps?(clues: Clues): (Gap | false)[];
}

/** By key. Null is absent, and undefined unknown. */
export type Facts = Record<string, string | null | undefined>;

export interface FactorDifference {
  category: DifferenceCategory;
  key: string;
  good: string | null;
  bad: string | null;
  /** Each completes "It fails with". */
  words: { good: string; bad: string };
  /** Gives a situation the good side's value. */
  undo(situation: Situation): Change;
}

/** What points to a factor. */
export interface Clues {
  capsule: Capsule;
  /** The command and its output, for the reporter and on a machine. */
  output: string;
  /** The project's files. */
  paths: readonly string[];
  /** The variables that the capsule knows by name only. */
  unknownVariables: string[];
  /** The words that were looked for in the source, and found. */
  mentions: Set<string>;
}

/** How likely a gap is to be why a failure does not show. */
export const likelihood = { shownInOutput: 3, likely: 2, possible: 1, remote: 0 };

export interface Gap {
  likelihood: number;
  /** A few words, for a list of suspects. */
  suspect?: string;
  note?: string;
}

type Known<Field extends keyof Situation> = Exclude<Situation[Field], undefined>;

interface SingleValue<Field extends keyof Situation> {
  category?: DifferenceCategory;
  key?: string;
  read(capsule: Capsule): Situation[Field];
  show(value: Known<Field>): string | null;
  word(value: Known<Field>): string;
}

/** The reading and wording of a factor that is one field of a situation. */
export function singleValue<Field extends keyof Situation>(
  field: Field,
  { category = 'system', key = field, read, show, word }: SingleValue<Field>,
): Required<Pick<Factor, 'read' | 'differences' | 'word' | 'facts' | 'describe'>> {
  const isKnown = (value: Situation[Field]): value is Known<Field> => value !== undefined;
  return {
    read: (capsule) => ({ [field]: read(capsule) }),
    differences({ [field]: good }, { [field]: bad }) {
      if (!isKnown(good) || !isKnown(bad) || JSON.stringify(good) === JSON.stringify(bad)) return [];
      const words = { good: word(good), bad: word(bad) };
      return [{ category, key, good: show(good), bad: show(bad), words, undo: () => ({ [field]: good }) }];
    },
    word(change) {
      const value = { env: {}, ...change }[field];
      return isKnown(value) ? word(value) : undefined;
    },
    facts(capsule) {
      const value = read(capsule);
      return { [category]: { [key]: isKnown(value) ? show(value) : undefined } };
    },
    describe(capsule) {
      const value = read(capsule);
      return isKnown(value) && show(value) !== null ? word(value) : undefined;
    },
  };
}
