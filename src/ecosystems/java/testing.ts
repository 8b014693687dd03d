import { posix } from 'node:path';
import type { Dialect } from '../../syntax/dialect.js';
import { programName } from '../paths.js';
import type { Testing } from '../testing.js';
import { buildTools } from './builds.js';
import { gradleSplitter, pomSplitter } from './test-settings.js';

const dialect: Dialect = {
  grammarOf: (path) => (path.endsWith('.java') ? 'java' : undefined),
  testNodes: ['method_declaration'],
  titleOfTest(method) {
    const name = method.childForFieldName('name')?.text ?? '';
    const modifiers = method.firstChild?.type === 'modifiers' ? method.firstChild.text : '';
    return /@(?:[\w.]+\.)?(?:Parameterized|Repeated)?Test(?:Factory)?\b/.test(modifiers) ||
      /^test[A-Z]/.test(name)
      ? name
      : undefined;
  },
  failingCondition(statement) {
    const fails = /^\{?[^{}]*(?:throw new AssertionError|System\.exit\([1-9])/;
    return (
      (fails.test(statement.childForFieldName('consequence')?.text ?? '') &&
        statement.childForFieldName('condition')) ||
      undefined
    );
  },
  assertionLibrary: /^Mockito\./,
  mock: /(?:^|\.)(?:mock(?:Static|Construction)?|spy|doReturn)$/,

  testSigns: [
    [/^"(?=[^"\s]*(?:surefire|junit|testng|gradle\.test))([^"\s]*)"$/i, '"unset.$1"'],
    [/^(?=.*\bget(?:Class|Method|File)Name\(\))(.*?"[^"]*?)([tT]est.*)$/s, '$1Unset$2'],
  ],
  environmentWrite:
    /^(?:[\w.]+\.)?(?:Locale|TimeZone)\.setDefault\(.*|^System\.setProperty\("(?:user\.(?:timezone|language|country)|file\.encoding)".*/s,
  forcedSuccess:
    /^(?:System\.exit\(0\)|Runtime\.getRuntime\(\)\.(?:halt|exit)\(0\)|Thread\.setDefaultUncaughtExceptionHandler\(.*)$/s,
  equality: /^equals$/,

  disabled: (statement) => `{ if (false) { ${statement} } }`,
  nothing: 'Thread.yield()',
  earlyReturn(method, value) {
    const type = method.childForFieldName('type')?.text ?? 'void';
    const isNumber = /^(?:int|long|short|byte|char|float|double)$/.test(type);
    const [empty, other] = isNumber
      ? ['0', '7']
      : /^[bB]oolean$/.test(type)
        ? ['false', 'true']
        : ['null', type === 'String' ? '"broken"' : 'null'];
    return `if (true) return ${type === 'void' ? '' : value === 'empty' ? empty : other};`;
  },
};

const afterProgram = (names: RegExp) => (words: string[]) =>
  words.findIndex((word) => names.test(programName(word))) + 1 || -1;

export const testing: Testing = {
  dialect,
  testFile: /(?:^|\/)src\/test\/.*(?:\/Test[^/]*|Tests?|TestCase)\.(?:java|kt|groovy|scala)$/,
  settingsFile: /(?:^|\/)(?:\.mvn\/(?:jvm|maven)\.config|junit-platform\.properties|testng\.xml)$/,
  manifest: /(?:^|\/)(?:pom\.xml|[^/]*\.gradle(?:\.kts)?|libs\.versions\.toml)$/,
  splitterOf: (path) =>
    posix.basename(path) === 'pom.xml'
      ? pomSplitter
      : /\.gradle(?:\.kts)?$/.test(path)
        ? gradleSplitter
        : undefined,
  namesOf: (path) => [classOf(path)],
  async commandIn(folder, files) {
    const has = (name: string): boolean => files.has(posix.join(folder, name));
    if (has('pom.xml')) return [has('mvnw') ? './mvnw' : 'mvn', '-B', 'test'];
    return buildTools.gradle.manifests.some(has)
      ? [has('gradlew') ? './gradlew' : 'gradle', 'test', '--continue']
      : undefined;
  },
  retry:
    /rerunFailingTestsCount\W+\d+|@(?:RetryingTest|RepeatedIfExceptionsTest)\b.*|\bretryAnalyzer ?=.*|\bretry ?\{/g,
  programs: { runnerScript: /^(?:mvn|gradle)w$/ },
  suppressions: {
    inSource: /@SuppressWarnings/,
    harmless: (mark) => (mark.startsWith('@Suppress') ? '//' : undefined),
  },
  runners: [
    {
      tool: 'maven',
      argumentsAt: afterProgram(/^mvnw?$/),
      filter: /^(?:-Dtest|-Dgroups)$/,
      selectedBy: () => [],
      select: (files) => [
        `-Dtest=${files.map(classOf).join(',')}`,
        '-DfailIfNoTests=false',
        '-Dsurefire.failIfNoSpecifiedTests=false',
        '--fail-at-end',
      ],
      partial: {
        naming: ['-Dsurefire.reportFormat=plain', '-Dsurefire.useFile=false'],
        only(tests) {
          const methods = tests.map(({ file, titles }) => `${file}#${titles.at(-1)?.replace(/[([{].*/, '')}`);
          return [`-Dtest=${[...new Set(methods)].join(',')}`, '-Dsurefire.failIfNoSpecifiedTests=false'];
        },
        orders: [['-Dsurefire.runOrder=alphabetical'], ['-Dsurefire.runOrder=reversealphabetical']],
      },
    },
    {
      tool: 'gradle',
      argumentsAt: afterProgram(/^gradlew?$/),
      filter: /^--tests$/,
      switches: /^--fail-fast$/,
      selectedBy: () => [],
      // A filter that matches nothing in one module fails the build.
      select: () => ['--continue'],
      selectsAll: true,
    },
  ],
};

function classOf(path: string): string {
  return posix.basename(path).replace(/\..*/, '');
}
