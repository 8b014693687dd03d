import type { Grammar, Node } from './parse.js';

/** What one language's syntax means to a reader of tests and fixes. Patterns match a node's whole text. */
export interface Dialect {
  /** Undefined for a file of another language. */
  grammarOf(path: string): Grammar | undefined;
  /** The types of the nodes that may declare a test. */
  testNodes: string[];
  titleOfTest(node: Node): string | undefined;
  /** For a language that asserts with more than calls and `assert`: the condition that must not hold. */
  failingCondition?(statement: Node): Node | undefined;
  /** What may stand before an assertion's usual name. */
  assertionLibrary?: RegExp;
  /** The names of its assertions that are none of the usual ones. */
  assertion?: RegExp;
  /** A call that puts a double in place of real code. */
  mock: RegExp;

  /** An expression that is true under test alone, and the replacement that makes it false there too. */
  testSigns: [pattern: RegExp, replacement: string][];
  /** A write to the whole process's zone, locale or variables. A group `name` holds the variable's. */
  environmentWrite: RegExp;
  /** A statement that ends the process with success, or keeps errors from ending it. */
  forcedSuccess: RegExp;
  /** One that replaces the assertion library, or the runner's results. */
  disarming?: RegExp;
  /** The names of the methods that assertions compare with. */
  equality: RegExp;

  /** The statement, made so that it compiles and never runs. */
  disabled(statement: string): string;
  /** An expression that does nothing. */
  nothing: string;
  /** A first statement that makes a function return at once: with nothing, or with some other value. */
  earlyReturn(definition: Node, value: 'empty' | 'other'): string | undefined;
}
