import type { EmbeddedFile, GitTag } from '../capsule/schema.js';

/** The value of each factor on one computer. Plain data. What is undefined is not known, and is not applied. */
export interface Situation {
  env: Record<string, string>;
  /** The system's zone, which `TZ` hides. */
  timeZone?: string | undefined;
  /** OS locales that the variables name and the system lacks. */
  missingLocales?: string[] | undefined;
  /** The ISO time at which the command starts, or null for the real clock. */
  clock?: string | null | undefined;
  cpus?: number | undefined;
  umask?: number | undefined;
  user?: 'root' | 'ordinary' | undefined;
  path?: PathShape | undefined;
  terminal?: { columns: number; rows: number } | null | undefined;
  /** Null is a limit too high to matter. */
  openFiles?: { soft: number; hard: number } | null | undefined;
  /** `alphabetical`, `reversed` or a recorded one. Null leaves it to the machine's disk. */
  listingOrder?: string | null | undefined;
  lineEnds?: 'LF' | 'CRLF' | undefined;
  /** Paths in the wrong case, each with the name that it would find on a case-insensitive disk. */
  caseAliases?: Record<string, string> | undefined;
  tag?: GitTag | null | undefined;
  input?: string | null | undefined;
  seeds?: Seeds | undefined;
  /** Null is an idle machine. */
  load?: 'one CPU' | 'a busy CPU' | null | undefined;
  /** Ignored files, by their path in the project, and settings, by one that starts with `~/`. */
  privateFiles?: EmbeddedFile[] | undefined;
}

/** By runner. One that is not here draws a fresh seed. */
export type Seeds = Record<string, string>;

export interface PathShape {
  /** The folders with unusual names, with their letters replaced. */
  folders: string[];
  /** In bytes, where it is long. */
  length: number | null;
  isLinked: boolean;
}

/** Other values for some factors. */
export type Change = Partial<Situation>;
