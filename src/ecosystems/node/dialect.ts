import type { Dialect } from '../../syntax/dialect.js';
import { argumentsOf, calleeOf, FUNCTIONS, literalValue } from '../../syntax/nodes.js';

const DECLARES_TEST =
  /^(?:(?:t|tap|Deno)\.test|[xf]?(?:it|test|specify))(?:$|[.(`])|\)$(?<=^require\(.node:test.\))/;
const ENV = String.raw`(?:process\.env|import\.meta\.env|Bun\.env|env)`;
const RUNNER_VARIABLE = String.raw`VITEST\w*|JEST_\w+|NODE_TEST_\w+|TAP(?:_\w+)?|MOCHA_\w+|AVA_\w+|npm_lifecycle_event`;
const RUNNER_GLOBAL = 'jest|vi|vitest|describe|it|expect|__vitest\\w*|__coverage__';

export const dialect: Dialect = {
  grammarOf: (path) =>
    /\.[cm]?jsx?$/.test(path)
      ? 'javascript'
      : /\.[cm]?ts$/.test(path)
        ? 'typescript'
        : path.endsWith('.tsx')
          ? 'tsx'
          : undefined,
  testNodes: ['call_expression'],
  titleOfTest(call) {
    const [title, ...rest] = argumentsOf(call);
    if (!title || !rest.some(({ type }) => FUNCTIONS.includes(type)) || !DECLARES_TEST.test(calleeOf(call)))
      return undefined;
    return /string$/.test(title.type) ? literalValue(title).replace(/\\(.)/g, '$1') : title.text;
  },
  failingCondition(statement) {
    const fails =
      /^\{?[^{}]{0,400}(?:\$\{[^{}]*\}[^{}]{0,200})*(?:\bthrow\b|process\.exit(?:Code ?= ?|\()[1-9])/;
    return (
      (fails.test(statement.childForFieldName('consequence')?.text ?? '') &&
        statement.childForFieldName('condition')) ||
      undefined
    );
  },
  assertionLibrary: /^chai\./,
  mock: /^(?:(?:vi|jest)\.(?:mock|doMock|spyOn|stubEnv|stubGlobal)|(?:t\.)?mock\.(?:method|module|fn)|t\.mock\w*|sinon\.(?:stub|replace)|spyOn)$/,

  testSigns: [
    [new RegExp(String.raw`^(${ENV}\??(?:\.|\[["']))(${RUNNER_VARIABLE})(["']\])?$`), '$1UNSET_$2$3'],
    [new RegExp(`^(["'])(${RUNNER_VARIABLE}|${RUNNER_GLOBAL})\\1( in .*)$`), '$1UNSET_$2$1$3'],
    [/^(.*\b(?:NODE_ENV|MODE)["'\]]* ?[!=]==? ?["']test)(.*)$/, '$1-unset$2'],
    [/^(["']test)(.* [!=]==? .*\bNODE_ENV\b.*)$/, '$1-unset$2'],
    [new RegExp(`^(?:typeof (?:${RUNNER_GLOBAL}))$`), '(typeof undefined)'],
    [new RegExp(String.raw`^(?:global(?:This)?\.(?:${RUNNER_GLOBAL})|import\.meta\.vitest)$`), 'undefined'],
    [
      /^(?=.*(?:\bstack\b|\b(?:execA|a)rgv\b|require\.main))(.*?["'/][^"']*?)(jest|vitest|mocha|\btest|\bspec)(.*\))$/s,
      '$1unset$2$3',
    ],
  ],
  environmentWrite:
    /^(?:delete )?process\.env(?:\.|\[["'])(?<name>\w+)["'\]]*(?: ?(?:\|\||\?\?)?=[^=].*)?$(?<=^delete .*|=.*)|^Object\.assign\(process\.env\b.*|^(?:Intl\.\w+|(?:Date|Number|String)\.prototype\.(?:toLocale\w*|localeCompare|get\w+)) ?=[^=].*/s,
  forcedSuccess:
    /^(?:(?:process|Deno|Bun)\.(?:exit|reallyExit)\(0?\)|process(?:\.|\[["'])exitCode["'\]]* ?= ?(?:0|undefined|null)|process\.(?:exit|reallyExit) ?=[^=].*|Object\.defineProperty\(process, ?["']exit.*|process\.(?:on|once|addListener|prependListener)\( ?["'`](?:uncaughtException|unhandledRejection).*|process\.setUncaughtExceptionCaptureCallback\(.*|new Promise\( ?\( ?\) ?=> ?\{ ?\} ?\))$/s,
  disarming:
    /^(?:(?:assert|require\(["'](?:node:)?assert(?:\/strict)?["']\))(?:\.strict)?(?:\.\w+|\[[^\]]+\])|global(?:This)?\.(?:expect|assert)|Object\.is) ?=[^=>].*|^(?:global(?:This)?\.)?expect\.(?:extend|addEqualityTesters)\(.*/s,
  equality: /^(?:asymmetricMatch|equals|isEqual)$/,

  // A type checker takes no call for a constant, so it still checks what follows.
  disabled: (statement) => `{ if (Number('0')) { ${statement} } }`,
  nothing: 'undefined',
  earlyReturn(definition, value) {
    const result = value === 'empty' ? 'JSON.parse("[]")[0]' : 'JSON.parse(\'"broken"\')';
    return /^(?:constructor|set )/.test(definition.text) ? undefined : `if (Number('1')) return ${result};`;
  },
};
