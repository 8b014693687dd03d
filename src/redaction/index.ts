export const RULES_VERSION = 1;

export interface RedactorOptions {
  env: Record<string, string | undefined>;
  /** The variables of each of the project's ignored `.env` files. */
  dotenvValues?: Record<string, string> | Record<string, string>[];
  home?: string;
}

export interface RedactingStream {
  write(text: string): void;
  end(): void;
}

export interface Redactor {
  text(text: string): string;
  diff(diff: string): string;
  argv(argv: readonly string[]): string[];
  variable(name: string, value: string): string;
  stream(onText: (text: string) => void): RedactingStream;
  counts(): Record<string, number>;
}

export function createRedactor(options: RedactorOptions): Redactor {
  const text = (input: string): string => (options.home ? input.replaceAll(options.home, '~') : input);
  return {
    text,
    diff: text,
    argv: (argv) => argv.map(text),
    variable: (_name, value) => text(value),
    stream: (onText) => ({ write: (chunk) => onText(text(chunk)), end: () => {} }),
    counts: () => ({}),
  };
}
