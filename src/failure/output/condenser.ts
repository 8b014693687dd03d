import { GAPS, isGap } from '../../output/gaps.js';
import { anyOf } from '../../output/lines.js';
import { ERROR_WORDS } from '../readers/general.js';
import { readers } from '../readers/index.js';
import { Screen } from './screen.js';
import { labelled } from './tasks.js';
import { SCRIPT_LINE } from './wrappers.js';

export const TAIL_LINES = 200;
export const TAIL_LENGTH = 64_000;

/** The lines kept around one that opens a failure, and around one that merely reads as an error. */
const FAILURE_CONTEXT = { before: 60, after: 150 };
const ERROR_CONTEXT = { before: 20, after: 40 };

const OPENS_FAILURE = anyOf(readers.map(({ opens }) => opens));
/** A runner that shuffles says so at its very start. */
const SEED_LINE = /^(?:.{0,120}[ .-]seed[ =]"?|Seed: +|-test\.shuffle )-?\d/;
const REPORTS_RESULT = anyOf([SCRIPT_LINE, SEED_LINE, ...readers.flatMap(({ reports }) => reports ?? [])]);
/** Diffs and stacks go on for any length. */
const CONTINUES = /^\s*(?:[-+]|at |File ")/;

type Need = keyof typeof GAPS;

interface Condenser {
  write(text: string): void;
  /** `excerpt` is all that `readRun` needs of the output; `tail` is its last lines. */
  end(): { excerpt: string; tail: string };
}

/**
 * Reduces output of any size, in bounded memory. `limit` is the excerpt's size in characters, besides the
 * tail. What is kept does not depend on the limit until it is reached, and then the excerpt says so.
 */
export function createCondenser({ limit = 12_000_000 }: { limit?: number } = {}): Condenser {
  const selection = new Selection(limit);
  const screen = new Screen((line) => selection.add(line));
  return {
    write: (text) => screen.write(text),
    end() {
      screen.end();
      return selection.end();
    },
  };
}

class Selection {
  private readonly kept: string[] = [];
  private readonly room: Record<Need, number>;
  private readonly gapsOpen = new Set<Need>();
  /** Lines wait here until it is known that they are neither context for a later line nor the tail. */
  private readonly waiting: { line: string; need: Need }[] = [];
  private blankLines = 0;
  private sinceFailure = Number.POSITIVE_INFINITY;
  private sinceError = Number.POSITIVE_INFINITY;

  constructor(limit: number) {
    this.room = { failures: limit * 0.6, results: limit * 0.25, errors: limit * 0.15, unrelated: 0 };
  }

  add(line: string): void {
    // Blank lines count only once something follows them, so that the tail ends in text.
    if (line === '') {
      this.blankLines = Math.min(this.blankLines + 1, 3);
      return;
    }
    for (; this.blankLines > 0; this.blankLines--) this.enqueue('');
    this.enqueue(line);
  }

  end(): { excerpt: string; tail: string } {
    this.settle(this.waiting.length - TAIL_LINES);
    let length = 0;
    this.settle(
      1 +
        this.waiting.findLastIndex(({ line }) => {
          length += line.length + 1;
          return length > TAIL_LENGTH;
        }),
    );
    const tail = this.waiting.map(({ line }) => line);
    return { excerpt: this.kept.concat(tail).join('\n'), tail: tail.join('\n') };
  }

  private enqueue(line: string): void {
    this.waiting.push({ line, need: this.needOf(line) });
    if (this.waiting.length === 2 * TAIL_LINES) this.settle(TAIL_LINES);
  }

  private needOf(line: string): Need {
    // Whether a label is a task's shows only later, so the line counts both with and without it.
    const bare = labelled(line)?.text;
    const matches = (pattern: RegExp): boolean =>
      pattern.test(line) || (bare !== undefined && pattern.test(bare));
    const inFailure = ++this.sinceFailure <= FAILURE_CONTEXT.after;
    const inError = ++this.sinceError <= ERROR_CONTEXT.after;
    if (isGap(line)) return 'failures';
    if ((inFailure || inError) && matches(CONTINUES)) {
      if (inFailure) this.sinceFailure = Math.min(this.sinceFailure, FAILURE_CONTEXT.after - 50);
      if (inError) this.sinceError = Math.min(this.sinceError, ERROR_CONTEXT.after - 20);
    }
    if (matches(OPENS_FAILURE)) {
      this.keepPrevious(Math.min(FAILURE_CONTEXT.before, this.sinceFailure), 'failures');
      this.sinceFailure = 0;
      return 'failures';
    }
    const isResult = matches(REPORTS_RESULT);
    if (!isResult && ERROR_WORDS.test(line)) {
      this.keepPrevious(Math.min(ERROR_CONTEXT.before, this.sinceError), 'errors');
      this.sinceError = 0;
    }
    if (inFailure) return 'failures';
    if (isResult) return 'results';
    return this.sinceError <= ERROR_CONTEXT.after ? 'errors' : 'unrelated';
  }

  private keepPrevious(count: number, need: Need): void {
    for (const entry of this.waiting.slice(-count)) {
      if (entry.need === 'unrelated' || (entry.need === 'errors' && need === 'failures')) entry.need = need;
    }
  }

  private settle(count: number): void {
    for (const { line, need } of this.waiting.splice(0, Math.max(0, count))) {
      this.room[need] -= line.length + 1;
      if (this.room[need] >= 0) {
        // A copy: a slice would hold its whole chunk of the stream in memory.
        this.kept.push(` ${line}`.slice(1));
        this.gapsOpen.clear();
      } else if (!this.gapsOpen.has(need)) {
        this.kept.push(GAPS[need]);
        this.gapsOpen.add(need);
      }
    }
  }
}
