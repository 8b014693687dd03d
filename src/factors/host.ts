import type { Capsule } from '../capsule/schema.js';

/** What a probe may ask of the reporter's computer. No call rejects. */
export interface Host {
  /** Both without links. */
  root: string;
  cwd: string;
  env: Record<string, string | undefined>;
  platform: NodeJS.Platform;
  argv: string[];
  /** Settles once the command has ended. */
  run: Promise<Streams>;
  /** The project's files that the capsule names or its commit holds. */
  paths(): Promise<string[]>;
  /** What a program prints on both streams. */
  ask(argv: string[], env?: Host['env']): Promise<string>;
  /** What git prints, or null if it refuses. */
  git(args: string[]): Promise<string | null>;
  /** git's settings for line ends, each a line of its name and value. */
  gitSettings: Promise<string>;
  redact(text: string, file?: string): string;
}

export interface Streams {
  terminal: { columns: number; rows: number } | null;
  /** What the command took from a pipe or a file. `isWhole` is false past the limit. */
  input: { bytes: Buffer; isWhole: boolean } | null;
}

/** The fields that a probe adds to a capsule. */
export interface Recorded {
  os?: Partial<Capsule['os']>;
  command?: Partial<Capsule['command']>;
  repo?: Partial<NonNullable<Capsule['repo']>>;
  locale?: Partial<Capsule['locale']>;
}
