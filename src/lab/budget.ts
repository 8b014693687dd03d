/** The time that is left for runs beyond the attempts. */
export class Budget {
  constructor(public leftMs: number) {}

  /** Work side by side spends the same seconds. */
  async spend<T>(work: () => Promise<T>): Promise<T> {
    const [leftMs, started] = [this.leftMs, performance.now()];
    try {
      return await work();
    } finally {
      this.leftMs = Math.min(this.leftMs, leftMs - (performance.now() - started));
    }
  }
}
