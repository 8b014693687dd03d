import pLimit, { type LimitFunction } from 'p-limit';

/** Shares the cores among the attempts of one run. */
export class Turns {
  private readonly limit: LimitFunction;
  private readonly running = new Set<Promise<unknown>>();
  private lastAlone: Promise<unknown> = Promise.resolve();

  constructor(private readonly most: number) {
    this.limit = pLimit(most);
  }

  /** While `work` makes so many attempts, they go in even rounds: a last one by itself would leave cores idle. */
  async inEvenRounds<T>(attempts: number, work: () => Promise<T>): Promise<T> {
    this.limit.concurrency = attempts > this.most ? evenWidth(attempts, this.most) : this.most;
    try {
      return await work();
    } finally {
      this.limit.concurrency = this.most;
    }
  }

  beside<T>(work: () => Promise<T>): Promise<T> {
    const turn = this.lastAlone.then(() => this.limit(work)).finally(() => this.running.delete(turn));
    this.running.add(turn);
    return turn;
  }

  /** Starts when all that were asked for before it have ended, and holds back those after it. */
  alone<T>(work: () => Promise<T>): Promise<T> {
    const turn = Promise.allSettled([this.lastAlone, ...this.running]).then(work);
    this.lastAlone = turn.catch(() => {});
    return turn;
  }
}

export function evenWidth(runs: number, most: number): number {
  return Math.ceil(runs / Math.ceil(runs / most));
}
