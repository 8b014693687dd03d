import type { Backend, ForkSpec, Machine } from '../backends/backend.js';
import { keyOf } from '../support/hash.js';

export type Fork = Omit<ForkSpec, 'signal'>;

/** Starts the machines of one run, and has the backend start those that are likely to be asked for next. */
export class Forks {
  private readonly made = new Map<string, { fork: Fork; count: number }>();
  private guesses: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly backend: Backend,
    private readonly signal: AbortSignal,
  ) {}

  async start(fork: Fork): Promise<Machine> {
    const key = keyOf(fork);
    this.made.set(key, { fork, count: (this.made.get(key)?.count ?? 0) + 1 });
    await this.guesses;
    return this.backend.fork({ ...fork, signal: this.signal });
  }

  /** A spare that cannot start is no error: the fork that it was meant for will say why. */
  expect(fork: Fork, count: number): Promise<unknown> {
    this.guesses = this.guesses.then(() => this.backend.prefork?.(fork, count)).catch(() => {});
    return this.guesses;
  }

  /** The next verdict on a project is likely to fork what this one did. */
  expectAgain(mostAtOnce: number): void {
    for (const { fork, count } of this.made.values()) this.expect(fork, Math.min(count, mostAtOnce));
  }
}
