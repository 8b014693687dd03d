interface TwinErrorOptions {
  /** What the user should do next, as a sentence. */
  hint?: string;
  /** The command line's exit code: 2 for a usage error. Defaults to 1. */
  exitCode?: number;
  cause?: unknown;
}

/** A failure that twin expects and explains. Any other error is a bug in twin. */
export class TwinError extends Error {
  readonly code: string;
  readonly hint: string | undefined;
  readonly exitCode: number;

  constructor(code: string, message: string, options: TwinErrorOptions = {}) {
    super(message, { cause: options.cause });
    this.name = 'TwinError';
    this.code = code;
    this.hint = options.hint;
    this.exitCode = options.exitCode ?? 1;
  }
}

export function usageError(message: string, hint?: string): TwinError {
  return new TwinError('usage', message, { hint, exitCode: 2 });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The message followed by the next step, where there is one. */
export function explain(error: unknown): string {
  if (!(error instanceof TwinError) || !error.hint) return messageOf(error);
  return `${error.message.replace(/(?<![.?!:])$/, '.')} ${error.hint}`;
}

export function hasErrorCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}
