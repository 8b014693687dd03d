// A build script both builds the code and declares its tests.
import { diffArrays } from 'diff';
import type { Splitter } from '../testing.js';

const TOKEN = /"(?:[^"\\]|\\.)*"|'[^'\n]*'|#.*|[()[\]\n]/g;
/** A command that is about tests, or one whose first argument is a test's target or folder. */
const ABOUT_TESTS =
  /^\s*(?:\w+\s*=\s*)?(?:\w*test\w*\s*\(|\w+\s*\(\s*["']?[\w./${}-]*(?:test|_check\b|_spec\b))/i;
const BRANCHES = /^\s*(?:if|else|end|foreach|while|function|macro|project)\w*\b/i;

/** These decide whether `assert` checks anything. */
const ASSERT_SWITCH =
  /NDEBUG|\bassert\b|CMAKE_BUILD_TYPE[^\n]*|b_ndebug\W*\w*|buildtype\W*\w*|(?:DOCTEST|CATCH)_CONFIG_DISABLE/g;

const REDEFINES_ASSERTION =
  /^[ \t]*#[ \t]*(?:define|undef)[ \t]+(?:NDEBUG|assert|__assert_\w+|(?:TEST_)?(?:ASSERT|EXPECT)_[A-Z_]+|REQUIRE|CHECK|(?:DOCTEST|CATCH)_CONFIG_DISABLE)\b/m;

export const buildScriptSplitter: Splitter = {
  holds: 'settings',
  async combine(checks, code) {
    const parts = diffArrays(statementsIn(checks), statementsIn(code));
    const switchesAt = (at: number): string => {
      const { value = [], added, removed } = parts[at] ?? {};
      return added || removed ? String(value.join('').replace(/#.*/g, '').match(ASSERT_SWITCH) ?? '') : '';
    };
    return parts
      .flatMap(({ value, added, removed }, at) => {
        // Such a switch may be part of any statement, so the whole edit goes with it.
        const isSwitched = switchesAt(at) !== switchesAt(removed ? at + 1 : at - 1);
        return value.filter((statement) => (isSwitched || isCheck(statement) ? !added : !removed));
      })
      .join('');
  },
};

/** A header can turn the tests' assertions off, or put others in their place. */
export const sourceSplitter: Splitter = {
  holds: 'settings',
  async combine(checks, code) {
    if (!REDEFINES_ASSERTION.test(`${checks}\n${code}`)) return code;
    const [before = [], after = []] = [checks, code].map((text) => text.split(/(?<=(?<!\\\r?)\n)/));
    return diffArrays(before, after)
      .flatMap(({ value, added, removed }) =>
        value.filter((line) => (REDEFINES_ASSERTION.test(line) ? !added : !removed)),
      )
      .join('');
  },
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
