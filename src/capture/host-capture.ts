import type { Redactor } from '../redaction/index.js';
import type { CaptureResult, Environment } from './options.js';
import type { Project } from './source/project.js';

export interface HostCapture extends CaptureResult {
  /** What may matter and is recorded by name only. `--why` settles these. */
  hints: string[];
  reporter: Reporter;
}

/** What a capture knew and left out of the capsule. It is never stored. */
export interface Reporter {
  project: Project;
  program: string;
  argv: string[];
  env: Environment;
  home: string;
  newRedactor(): Redactor;
}
