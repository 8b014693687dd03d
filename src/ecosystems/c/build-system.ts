import type { Build } from '../../capsule/schema.js';
import type { ToolchainRequest } from '../ecosystem.js';

export type Options = Build['options'];

/** What a build folder says of itself. Paths are the host's. */
export interface Configured {
  source: string;
  options: Options;
  /** Versions by name, with the compiler's. */
  tools: Record<string, string>;
}

/** A tool that configures a build folder, and then keeps it up to date. */
export interface BuildSystem {
  name: string;
  manifest: string;
  /** Those that a command starts it by. */
  programs: string[];
  /** Null for a folder that it did not configure. */
  read(folder: string): Promise<Configured | null>;
  /** What it needs beside a compiler. */
  toolchains(options: Options): ToolchainRequest['name'][];
  /** Paths are the machine's. */
  configure(source: string, folder: string, options: Options): string[];
  /** Builds all that it can, and fails if anything does not build. */
  build(folder: string, options: Options): string;
  testCommand(folder: string): string[];
}

/** The option that names the compiler's family. Without it, that is gcc. */
export const COMPILER = 'compiler';

export function compilerOption(family: string): Options {
  return family === 'clang' ? { [COMPILER]: family } : {};
}
