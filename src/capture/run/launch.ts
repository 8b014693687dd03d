import type { Streams } from '../../factors/host.js';
import type { Environment } from '../options.js';
import type { Recorder } from '../recorder.js';

/** How long a command has to end after being asked to. */
export const KILL_AFTER_MS = 5000;

export interface Launch {
  /** The absolute path that `argv[0]` names. */
  program: string;
  argv: string[];
  cwd: string;
  env: Environment;
  /** Whether the command shares twin's input and output. */
  attached: boolean;
  recorder: Recorder;
  signal?: AbortSignal | undefined;
}

export interface Exit extends Streams {
  exitCode: number | null;
  signal: string | null;
  durationMs: number;
  interrupted: boolean;
}
