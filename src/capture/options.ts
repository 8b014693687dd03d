import type { Capsule } from '../capsule/schema.js';

export const DEFAULT_CAPSULE_FILE = 'twin-capsule.json';

export type Environment = Record<string, string | undefined>;

export interface CaptureOptions {
  argv: string[];
  cwd: string;
  /** The command's whole environment. Defaults to twin's own. */
  env?: Environment;
  /** `shell` lends the command twin's own input, output and terminal; `mcp` gives it none of them. */
  origin: 'shell' | 'mcp';
  /** Where the capsule will go, from `cwd`. It is checked before the command runs, and never recorded. */
  out?: string;
  includeEnv?: string[];
  /** Paths from `cwd`. */
  includeFiles?: string[];
  bundle?: boolean;
  salt?: string;
  /** Ends the command, and capture then rejects. */
  signal?: AbortSignal;
}

export interface CaptureResult {
  capsule: Capsule;
  /** Why the capsule may not replay, and what to do about it. */
  warnings: string[];
}
