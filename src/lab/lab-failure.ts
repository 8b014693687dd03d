import { diskFullError, isDiskFullError } from '../support/disk-full.js';
import { explain, TwinError } from '../support/errors.js';
import { printable } from '../support/printable.js';
import type { Reason } from '../verdict/reasons.js';

/** The lab could not make a run: a step failed, or a machine was lost. The message says what to do next. */
export class LabFailure extends Error {
  constructor(
    readonly code: Reason['code'],
    message: string,
  ) {
    super(message);
    this.name = 'LabFailure';
  }

  get reason(): Reason {
    return { code: this.code, message: this.message };
  }
}

export function setupFailed(
  title: string,
  advice = 'Read its output, mend the cause and run again.',
): LabFailure {
  return new LabFailure('setup-failed', `the step "${printable(title)}" failed. ${advice}`);
}

/** For work outside any step, which would otherwise end with an error and no report. */
export function reportingFullDisk<T>(work: Promise<T>): Promise<T> {
  return work.catch((error) => Promise.reject(isDiskFullError(error) ? diskFull(error) : error));
}

export function diskFull(cause: unknown): LabFailure {
  return new LabFailure('disk-full', explain(cause instanceof TwinError ? cause : diskFullError(cause)));
}

export function machineLost(error: TwinError): LabFailure {
  if (isDiskFullError(error)) return diskFull(error);
  return new LabFailure(
    'machine-lost',
    error.hint ? explain(error) : `${explain(error).replace(/\.?$/, '.')} Run again.`,
  );
}
