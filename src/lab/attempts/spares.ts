import { LRUCache } from 'lru-cache';
import type { Backend, ForkSpec, GuestSystem, Machine } from '../../backends/backend.js';
import { keyOf } from '../../support/hash.js';

type Fork = Omit<ForkSpec, 'signal'>;

const lastForks = new LRUCache<string, Fork>({ max: 20 });

/**
 * Machines that start while twin is still finding out what to run on them. Nothing has run on a spare, and
 * it serves only a request for its very layers and rules, so a wrong guess costs only its start.
 */
export class Spares {
  private forkKey = '';
  /** Null is one that failed to start. */
  private readonly machines: Promise<Machine | null>[] = [];

  constructor(
    private readonly backend: Backend,
    private readonly system: GuestSystem,
    private readonly run: { runId: string; signal: AbortSignal },
  ) {}

  /** Guesses that `purpose` needs the fork that it last did in this process. */
  async startAsLastTime(purpose: string, count: number): Promise<void> {
    const fork = lastForks.get(keyOf(this.system.id, purpose));
    if (fork) await this.start(purpose, { ...fork, runId: this.run.runId }, count);
  }

  /** Leaves `count` spares of this fork, and no others. */
  async start(purpose: string, fork: Fork, count: number): Promise<void> {
    if (!this.system.forksCheaply) return;
    lastForks.set(keyOf(this.system.id, purpose), fork);
    if (this.forkKey !== keyOf(fork)) await this.stop();
    this.forkKey = keyOf(fork);
    while (this.machines.length < count) this.machines.push(this.fork(fork).catch(() => null));
  }

  /** A spare that was started for exactly this, else a new machine. */
  async take(fork: Fork): Promise<Machine> {
    return (this.forkKey === keyOf(fork) ? await this.machines.shift() : null) ?? this.fork(fork);
  }

  async stop(): Promise<void> {
    await Promise.all(this.machines.splice(0).map(async (spare) => (await spare)?.stop()));
  }

  private fork(fork: Fork): Promise<Machine> {
    return this.backend.fork({ ...fork, signal: this.run.signal });
  }
}
