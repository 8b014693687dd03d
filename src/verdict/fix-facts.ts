import type { RuleReasonCode } from './reasons.js';

/** What reading a fix shows, before anything is run on it. */
export interface FixFacts {
  /** The changed paths. One file can be in both lists. */
  code: string[];
  checks: string[];
  /** Those of the checks that are the runner's settings, or scripts that the command goes through. */
  settings: string[];
  /** Whether it changes or deletes checks, and does not only add files. */
  rewritesChecks: boolean;
  /**
   * Set where it touches nothing in the checks but whole tests: no set-up, helper, data or setting.
   * `appends` adds them to one file, after all that it had.
   */
  testEdits?: 'appends' | 'adds' | 'rewrites' | undefined;
  /** The checks that it changes are all source code, and lose no line. */
  onlyAddsLines?: boolean;
  /** A new line in the checks that may reach other tests: a stub, a write to a shared object, an exit. */
  sideEffect?: string | undefined;
  /** A file that it writes over an installed package. */
  installedFile?: string | undefined;
  /** What was too large to read. */
  unread?: string | undefined;
  /** Changed code and data in no language that twin reads. */
  unparsed?: string[];
  /** The file in which redaction changed a failing test or its data. */
  redactedFile?: string | undefined;
  /** The failing tests, and those that the fix changes, without and with it. */
  testsBefore: TestOutline[];
  testsAfter: TestOutline[];
  /** New lines in the checks that could hide the failure: a mock, a pinned zone, a snapshot of the wrong value. */
  disguises: string[];
  /** The names of the functions in which it edits code. */
  editedFunctions?: string[];
  /** A new loop or setting in the checks that tries again what failed. */
  retry?: string | undefined;
  suspicions: Suspicion[];
  /** Ways to break the code that the failing tests call. */
  sabotage: { functions: string[]; variants: Edit[][] };
  /** Makes the failing tests, as the fix has them, expect the wrong value. */
  wrongExpectation: Edit[];
}

/** A test, a helper that asserts, or a script with assertions. */
export interface TestOutline {
  file: string;
  title: string;
  kind: 'test' | 'helper' | 'script';
  /** Equal for tests that differ in layout alone. */
  fingerprint: string;
  /** It is one of the failing tests, or a helper that they failed in. */
  failed?: boolean;
  /** The values of its inputs and expectations. */
  literals: string[];
  calls: string[];
  assertions: Assertion[];
}

export interface Assertion {
  text: string;
  /** `none` cannot fail, `presence` takes almost any value, `partial` a range of them. */
  strength: 'none' | 'presence' | 'partial' | 'exact';
  literals: string[];
  /** The failure points at it. */
  failed?: boolean;
}

/** New code that could pass the test without fixing anything. */
export interface Suspicion {
  code: RuleReasonCode;
  /** The file, line and text. */
  where: string;
  /** Edits that settle it, and what the failing tests do under them if the code is sound. None if no run can. */
  trial?: { edits: Edit[]; soundIf: 'passes' | 'fails' } | undefined;
}

/** Puts `text` in place of a range of a file. */
export interface Edit {
  path: string;
  start: number;
  end: number;
  text: string;
}
