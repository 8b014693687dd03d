// A build script both builds the code and declares its tests.
import { diffArrays } from 'diff';
import type { Splitter } from '../testing.js';

const TOKEN = /"(?:[^"\\]|\\.)*"|'[^'\n]*'|#.*|[()[\]\n]/g;
/** A command that is about tests, or one whose first argument is a test's target or folder. */
const ABOUT_TESTS =
  /^\s*(?:\w+\s*=\s*)?(?:\w*test\w*\s*\(|\w+\s*\(\s*["']?[\w./${}-]*(?:test|_check\b|_spec\b))/i;
const BRANCHES = /^\s*(?:if|else|end|foreach|while|function|macro|project)\w*\b/i;

export const buildScriptSplitter: Splitter = {
  holds: 'settings',
  combine: async (checks, code) =>
    diffArrays(statementsIn(checks), statementsIn(code))
      .flatMap(({ value, added, removed }) =>
        value.filter((statement) => (isCheck(statement) ? !added : !removed)),
      )
      .join(''),
};

function isCheck(statement: string): boolean {
  return ABOUT_TESTS.test(statement) && !BRANCHES.test(statement);
}

/** Lines, joined for as long as a bracket is open. */
function statementsIn(text: string): string[] {
  const statements: string[] = [];
  let [start, depth] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    depth += '(['.includes(token) ? 1 : ')]'.includes(token) ? -1 : 0;
    if (token !== '\n' || depth > 0) continue;
    statements.push(text.slice(start, index + 1));
    start = index + 1;
  }
  return start < text.length ? [...statements, text.slice(start)] : statements;
}
