import { posix } from 'node:path';
import { escapePattern } from '../../support/escape-pattern.js';
import type { Dialect } from '../../syntax/dialect.js';
import { programName } from '../paths.js';
import { filesOf, type Testing } from '../testing.js';

const dialect: Dialect = {
  grammarOf: (path) => (path.endsWith('.go') ? 'go' : undefined),
  testNodes: ['function_declaration', 'method_declaration'],
  titleOfTest: (definition) =>
    /^(?!TestMain$)(?:Test|Example|Fuzz)\w*/.exec(definition.childForFieldName('name')?.text ?? '')?.[0],
  failingCondition(statement) {
    const fails = /^\{[^{}]*\b\w+\.(?:Errorf?|Fatalf?|Fail(?:Now)?)\(/;
    return (
      (fails.test(statement.childForFieldName('consequence')?.text ?? '') &&
        statement.childForFieldName('condition')) ||
      undefined
    );
  },
  mock: /\.Setenv$/,

  testSigns: [
    [/^testing\.Testing\(\)$/, '($& && false)'],
    [/^(flag\.Lookup\(")(test\..*)$/, '$1unset.$2'],
    [/^(strings\.\w+\(.*"[^"]*?)([._-]test\b.*)$/s, '$1unset$2'],
  ],
  environmentWrite: /^os\.(?:Setenv|Unsetenv)\("(?<name>\w+).*|^\*?time\.Local ?=[^=].*/s,
  forcedSuccess: /^(?:os|syscall)\.Exit\(0\)$/,
  equality: /^Equals?$/,

  disabled: (statement) => `if false { ${statement} }`,
  nothing: 'func() {}()',
  earlyReturn(definition, value) {
    const result = definition.childForFieldName('result');
    const types = (result?.type === 'parameter_list' ? result.namedChildren : result ? [result] : []).flatMap(
      (each) =>
        Array(
          each.childrenForFieldName(each.type === 'parameter_declaration' ? 'name' : '').length || 1,
        ).fill((each.type === 'parameter_declaration' ? each.childForFieldName('type') : each)?.text),
    );
    const other = (type: string): string | undefined =>
      /^(?:u?int|float)\d*$/.test(type) ? '7' : { string: '"broken"', bool: 'true' }[type];
    return `if true { return ${types.map((type) => (value === 'other' && other(type)) || `*new(${type})`).join(', ')} };`;
  },
};

export const testing: Testing = {
  dialect,
  testFile: /_test\.go$/,
  settingsFile: /(?:^|\/)go\.env$/,
  manifest: /(?:^|\/)go\.(?:mod|sum|work)$/,
  splitterOf: () => undefined,
  // The root package is imported by the module's name.
  namesOf: (path) => (path.includes('/') ? [posix.basename(posix.dirname(path))] : null),
  commandIn: async (folder, files) =>
    files.has(posix.join(folder, 'go.mod')) ? ['go', 'test', './...'] : undefined,
  retry: /--rerun-fails\b=?\d*/g,
  mayHoldTests: (path) => path.endsWith('.go'),
  suppressions: { inSource: /\/\/ ?nolint|go:build ignore/, linterSettings: /^\.golangci\.\w+$/ },
  runners: [
    {
      tool: 'go test',
      argumentsAt: (words) =>
        (words.findIndex((word, at) => programName(word) === 'go' && words[at + 1] === 'test') + 1 || -2) + 1,
      filter: /^--?(?:test\.)?(?:run|skip)$/,
      switches: /^--?failfast$/,
      takesValue: /^--?(?:C|o|tags|coverpkg|\w*profile)$/,
      selectedBy(argument, files) {
        const folder = posix.normalize(argument.replace(/\/?\.\.\.$/, '') || '.').replace(/\/$/, '');
        const isBelow = (own: string): boolean =>
          argument.endsWith('...') && (folder === '.' || own.startsWith(`${folder}/`));
        const isPackage = (own: string): boolean =>
          own === folder || folder.endsWith(`/${own}`) || isBelow(own);
        return files.filter((file) => isPackage(posix.dirname(file)));
      },
      defaultArgument: '.',
      select: (files) => ['-v', ...new Set(files.map((file) => `./${posix.dirname(file)}`))],
      partial: {
        naming: ['-v'],
        only(tests) {
          const patterns = tests.map(({ titles }) =>
            titles.map((title) => `^${escapePattern(title)}$`).join('/'),
          );
          return ['-run', patterns.join('|'), ...filesOf(tests)];
        },
        isolatesFiles: true,
      },
    },
  ],
};
