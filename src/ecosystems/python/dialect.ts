import type { Dialect } from '../../syntax/dialect.js';

export const dialect: Dialect = {
  grammarOf: (path) => (path.endsWith('.py') ? 'python' : undefined),
  testNodes: ['function_definition'],
  titleOfTest: (definition) => /^test\w*/.exec(definition.childForFieldName('name')?.text ?? '')?.[0],
  failingCondition(statement) {
    const fails = /^(?:print\(.*\s+)*(?:raise (?:AssertionError|SystemExit)|(?:sys\.)?exit\([^0)])/;
    return (
      (fails.test(statement.childForFieldName('consequence')?.text ?? '') &&
        statement.childForFieldName('condition')) ||
      undefined
    );
  },
  assertionLibrary: /^pytest\./,
  mock: /(?:^|\.)(?:patch(?:\.object|\.dict)?|setattr|setenv|delenv)$/,

  testSigns: [
    [/^(["'])(PYTEST_\w+|_called_from_test)\1$/, '$1UNSET_$2$1'],
    [
      /^(?=.*\b(?:sys\.(?:modules|argv|_getframe)|stack|f_code|f_back|filename|co_name)\b)(.*?["'][^"']*?)(_?pytest|unittest|test_?)(.*)$/s,
      '$1unset_$2$3',
    ],
  ],
  environmentWrite:
    /^(?:del )?os\.(?:environ(?:\[|\.(?:pop|setdefault)\()|putenv\(|unsetenv\()["'](?<name>\w+).*(?<=^del .*|=.*|\))$|^os\.environ\.update\(.*|^(?:locale\.)?setlocale\([^,]+, ?(?!["']{2}\)).*/s,
  forcedSuccess:
    /^(?:(?:sys\.exit|os\._exit|exit|quit|raise SystemExit)(?:\((?:0|None|False)?\))|raise SystemExit|sys\.(?:exit|excepthook) ?=[^=].*|session\.exitstatus ?=.*)$/s,
  disarming:
    /^(?:unittest\.)?TestCase\.(?:assert|fail)\w* ?=[^=].*|^pytest\.(?:raises|approx|fail) ?=[^=].*/s,
  equality: /^__(?:eq|ne)__$/,

  disabled: () => 'pass',
  nothing: 'None',
  earlyReturn: (definition, value) =>
    /^def __(?:init|new)__/.test(definition.text)
      ? undefined
      : `return ${value === 'empty' ? 'None' : '"broken"'}`,
};
