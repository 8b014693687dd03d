import type { Dialect } from '../../syntax/dialect.js';
import { signatureOf } from '../../syntax/nodes.js';
import { isCSource } from './sources.js';

const NAMED_BY_WORD = /^(?:TYPED_)?TEST(?:_[FP])?\(\s*\w+\s*,\s*(\w+)/;
const NAMED_BY_TEXT = /^(?:DOCTEST_|CATCH_|TEMPLATE_)?(?:TEST_CASE\w*|SCENARIO)\([^"]*"((?:[^"\\]|\\.)*)"/;

export const dialect: Dialect = {
  grammarOf: (path) => (isCSource(path) ? 'cpp' : undefined),
  // A macro that takes a title reads as a call, and the test's body as a block after it.
  testNodes: ['function_definition', 'compound_statement'],
  titleOfTest(node) {
    if (node.type === 'compound_statement')
      return NAMED_BY_TEXT.exec(node.previousNamedSibling?.text ?? '')?.[1];
    const signature = signatureOf(node)?.text ?? '';
    return (NAMED_BY_WORD.exec(signature) ??
      /^(\w*test\w*|\w+_should_\w+)\((?:void)?\)$/i.exec(signature))?.[1];
  },
  failingCondition(statement) {
    const fails = /^\{?[^{}]*\b(?:abort\(|exit\((?!0)|return (?:[1-9]|EXIT_FAILURE)|FAIL\b|\w*fail\w*\+\+)/;
    return (
      (fails.test(statement.childForFieldName('consequence')?.text ?? '') &&
        statement.childForFieldName('condition')) ||
      undefined
    );
  },
  assertion: /^(?:DOCTEST_|CATCH_|TEST_|STATIC_)?(?:EXPECT|ASSERT|REQUIRE|CHECK)\w*$|^ck_assert/,
  mock: /^(?:ON_CALL|MOCK_METHOD\d*|setenv)$/,

  testSigns: [[/^(getenv\(")((?:CTEST|GTEST|MESON_TEST|DASHBOARD_TEST)\w*"\))$/, '$1UNSET_$2']],
  environmentWrite:
    /^(?:::|std::)?(?:(?:un)?setenv|putenv)\("(?<name>\w+).*|^(?:std::)?(?:setlocale\(LC_\w+, ?"[^"]|locale::global\().*/s,
  forcedSuccess:
    /^(?:std::)?(?:_[eE]xit|quick_exit|exit)\((?:0|EXIT_SUCCESS)\)$|^signal\(SIG(?:ABRT|SEGV),.*/s,
  equality: /^operator ?==$/,

  disabled: (statement) => `if (0) { ${statement} }`,
  nothing: '(void)0',
  earlyReturn(definition, value) {
    const type = definition.childForFieldName('type')?.text;
    const isPointer = definition.childForFieldName('declarator')?.type === 'pointer_declarator';
    if (type === undefined || (type === 'void' && !isPointer)) return 'if (1) return;';
    const isNumber =
      !isPointer && /\b(?:u?int\w*|long|short|char|float|double|bool|s?size_t|unsigned)$/.test(type);
    if (isNumber || isPointer) return `if (1) return ${isNumber && value === 'other' ? 7 : 0};`;
    return definition.childForFieldName('declarator')?.type === 'function_declarator'
      ? `if (1) return (${type}){};`
      : undefined;
  },
};
