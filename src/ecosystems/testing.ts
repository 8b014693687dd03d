import { valueAt } from '../support/shapes.js';
import type { Dialect } from '../syntax/dialect.js';
import type { Range } from '../syntax/parse.js';

/** How one language's projects are tested. Patterns match paths from the repository's root. */
export interface Testing {
  dialect: Dialect;
  /** Files that a runner takes for tests. */
  testFile: RegExp;
  /** Files that are wholly a runner's settings or set-up. */
  settingsFile: RegExp;
  /** Files whose change can reach every test: manifests and lockfiles. */
  manifest: RegExp;
  /** For a file that may hold both code and checks. */
  splitterOf(path: string): Splitter | undefined;
  /** The words by which other files refer to a source file. Null when any file may, without naming it. */
  namesOf(path: string): string[] | null;
  runners: TestRunner[];
  /** The command that runs the tests of a project in this very folder. */
  commandIn(folder: string, files: ReadableFiles): Promise<string[] | undefined>;
  /** Every setting, in any file, that makes a runner try a failed test again. */
  retry: RegExp;
  /** Whether a source file may declare tests, or choose which run, whatever its name. */
  mayHoldTests?(path: string): boolean;
  /** Patterns for programs' names. */
  programs?: {
    linter?: RegExp;
    /** It does the work of the file that it is given. */
    interpreter?: RegExp;
    /** It does none of a build's own work. */
    chore?: RegExp;
    /** A committed script that only starts a runner. */
    runnerScript?: RegExp;
  };
  suppressions?: Suppressions;
  /** The project's own scripts that a command starts, in order. */
  scriptsOf?(words: string[], cwd: string, files: ReadableFiles): Promise<ProjectScript[] | undefined>;
}

/** How its compilers' and linters' errors are turned off. */
export interface Suppressions {
  inSource: RegExp;
  /** Text that is still well-formed where that mark stood. By default, a plain word. */
  harmless?(mark: string): string | undefined;
  /** File names. */
  linterSettings?: RegExp;
  buildSettings?: RegExp;
  /** Lines of those settings. */
  relaxes?: RegExp;
  tightens?: RegExp;
}

export interface ReadableFiles {
  paths: readonly string[];
  has(path: string): boolean;
  read(path: string): Promise<string | null>;
}

export interface Splitter {
  /** Whether its checks are the runner's settings, or tests. */
  holds: 'settings' | 'tests';
  /** `code`'s text with the checks of `checks`. It is `code` itself where both have the same. */
  combine(checks: string, code: string, scripts: string[]): Promise<string>;
  /** Where a source file's tests are. */
  testsIn?(text: string): Promise<Range[]>;
}

export interface ProjectScript {
  name: string;
  /** With the arguments that it is passed. */
  text: string;
  cwd: string;
  /** What a shell line of the script needs around it to run on its own. */
  standalone(line: string): string;
  /** What a person types before one of the script's programs, to start it by hand. */
  launcherOf(program: string): string[];
}

/** How to read and change which tests a runner's command line selects. */
export interface TestRunner {
  /** Its name in a `Reading`. */
  tool: string;
  /** Where its arguments start among a command's words, or -1. */
  argumentsAt(words: string[]): number;
  /** Options that select tests and take a value, as the next word or after `=`. */
  filter?: RegExp;
  /** Options without a value that select tests, or stop at the first failure. */
  switches?: RegExp;
  /** Options whose value may look like a test's path, and selects none. */
  takesValue?: RegExp;
  /** Those of the test files that an argument selects. Paths are from the command's folder. */
  selectedBy(argument: string, files: string[]): string[];
  /** An argument that selects part of a file, where the usual `::` or `:line` does not say so. */
  selectsPart?: RegExp;
  /** What it runs when no argument selects anything. The default is every test. */
  defaultArgument?: string;
  /** The arguments that run at least these files, and go on after a failure. */
  select(files: string[]): string[];
  /** It cannot run less than it does by default. */
  selectsAll?: boolean;
  /** For such a runner: the arguments that run just these files, where it can after all. */
  selectOnly?(files: string[]): string[] | undefined;
  partial?: PartialRun;
}

/** A test as its runner reports it. `titles` are those of its suites, and last its own. */
export interface TestId {
  file?: string | undefined;
  titles: string[];
}

/** How a runner runs only some tests, to find the one that spoils another. */
export interface PartialRun {
  /** Options that make it name each test, in the order in which they ran. */
  naming: string[];
  /** The arguments that run these, in the given order or in that of a whole run. */
  only(tests: TestId[]): string[];
  /** Those arguments only filter, so the command's own paths stay. */
  keepsPaths?: boolean;
  takesOptionsFirst?: boolean;
  /** Each file or package has a process of its own. */
  isolatesFiles?: boolean;
  /** Options for fixed orders, where a part of a shuffled run does not keep its order. */
  orders?: string[][];
}

export function filesOf(tests: TestId[]): string[] {
  return [...new Set(tests.flatMap(({ file }) => file ?? []))];
}

/** `code` with the values that `checks` has at these paths. Null if they are the same already. */
export function withFieldsOf(checks: unknown, code: unknown, fields: string[][]): object | null {
  const differing = fields.filter(
    (path) => JSON.stringify(valueAt(checks, ...path)) !== JSON.stringify(valueAt(code, ...path)),
  );
  const put = (into: unknown, [key = '', ...rest]: string[], value: unknown): object => {
    const inner = rest.length > 0 ? put(valueAt(into, key), rest, value) : value;
    return Object.fromEntries(
      Object.entries({ ...Object(into), [key]: inner }).filter(([, each]) => each !== undefined),
    );
  };
  return differing.length === 0
    ? null
    : differing.reduce((data, path) => put(data, path, valueAt(checks, ...path)), Object(code));
}

/** A splitter for a structured file. One that cannot be parsed is all code, and the run then says what is wrong. */
export function fieldSplitter(
  format: { parse(text: string): unknown; stringify(data: object): string },
  fieldsOf: (scripts: string[]) => string[][],
): Splitter {
  return {
    holds: 'settings',
    async combine(checks, code, scripts) {
      try {
        const combined = withFieldsOf(
          checks === '' ? {} : format.parse(checks),
          format.parse(code),
          fieldsOf(scripts),
        );
        return combined ? format.stringify(combined) : code;
      } catch {
        return code;
      }
    },
  };
}

/** A splitter for a file of lines or sections, some of which `pattern` takes for checks. */
export function textSplitter(pattern: RegExp): Splitter {
  const checksIn = (text: string): string =>
    (text.match(pattern) ?? []).map((part) => part.trim()).join('\n');
  return {
    holds: 'settings',
    combine: async (checks, code) =>
      checksIn(checks) === checksIn(code) ? code : `${code.replace(pattern, '')}\n${checksIn(checks)}\n`,
  };
}
