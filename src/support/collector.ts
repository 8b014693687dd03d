/** Holds the start, or the end, of what a stranger's program prints. */
export class Collector {
  private chunks: Buffer[] = [];
  private held = 0;
  /** Whether some of it was left out. */
  isCut = false;

  constructor(
    private readonly maxBytes: number,
    private readonly keeps: 'start' | 'end' = 'start',
  ) {}

  readonly add = (chunk: Buffer): void => {
    this.isCut ||= this.held + chunk.length > this.maxBytes;
    if (this.keeps === 'start' && this.held >= this.maxBytes) return;
    this.chunks.push(chunk);
    this.held += chunk.length;
    if (this.held > 2 * this.maxBytes) this.chunks = [this.bytes()];
    this.held = this.chunks.length === 1 ? (this.chunks[0]?.length ?? 0) : this.held;
  };

  bytes(): Buffer {
    const all = Buffer.concat(this.chunks);
    return this.keeps === 'start' ? all.subarray(0, this.maxBytes) : all.subarray(-this.maxBytes);
  }

  text(): string {
    return this.bytes().toString();
  }
}
