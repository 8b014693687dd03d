import { posix } from 'node:path';
import picomatch from 'picomatch';
import { parse, stringify } from 'smol-toml';
import { escapePattern } from '../../support/escape-pattern.js';
import { guestPaths } from '../../support/guest-paths.js';
import { recordOf, stringAt } from '../../support/shapes.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import { nodesIn } from '../../syntax/nodes.js';
import { rangeOf, withSyntax } from '../../syntax/parse.js';
import { type Regions, withChecksOf } from '../../syntax/regions.js';
import { ancestorsOf, programName } from '../paths.js';
import {
  fieldSplitter,
  filesOf,
  type ProjectScript,
  type ReadableFiles,
  type Splitter,
  type TestId,
  type Testing,
  type TestRunner,
  textSplitter,
} from '../testing.js';
import { folderArgument } from './command.js';
import { dialect } from './dialect.js';
import { scriptsNamed } from './scripts.js';
import { commandIn } from './test-command.js';

const RUNNER_FIELDS = ['jest', 'mocha', 'ava', 'tap', 'c8', 'nyc', 'vitest', 'jasmine'];
const JSON_FORMAT = { parse: JSON.parse, stringify: (data: object) => `${JSON.stringify(data, null, 2)}\n` };
const TAKES_VALUE =
  /^(?:-[rcRu]|--(?:require|config|rootDir|root|dir|file|import|loader|preload|setupFiles\w*|ignore|exclude|project|(?:test-)?reporter|ui|env|environment|extension|testPathIgnorePatterns|node-arg))$/;

export const testing: Testing = {
  dialect,
  testFile:
    /(?:[._-](?:test|spec)|(?:^|\/)test(?:-[^/]*)?|(?:^|\/)(?:tests?|__tests__|spec)\/(?!.*(?:fixture|helper|support|util|setup|common|mock|snapshot)).*)(?<!\.d)\.[cm]?[jt]sx?$/,
  settingsFile:
    /(?:^|\/)(?:(?:jest|vitest|ava|karma|playwright|cypress|jasmine)[\w.-]*[.-](?:config|conf|workspace|setup|preset)[\w.-]*|\.(?:mocharc|taprc|nycrc|c8rc)[\w.]*|mocha\.opts|jasmine\.json|(?:setup-?[tT]ests?|tests?[.-]?[sS]etup|global-?[sS]etup|setup-?[jJ]est)\.[cm]?[jt]sx?)$/,
  manifest:
    /(?:^|\/)(?:package(?:-lock)?\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?|[jt]sconfig[^/]*\.json|babel\.config\.\w+|\.babelrc)$/,
  splitterOf(path) {
    const name = posix.basename(path);
    if (name === 'package.json')
      return fieldSplitter(JSON_FORMAT, (scripts) => [
        ...RUNNER_FIELDS.map((field) => [field]),
        ...scripts.flatMap((name) => [name, `pre${name}`, `post${name}`]).map((name) => ['scripts', name]),
      ]);
    if (name === 'bunfig.toml') return fieldSplitter({ parse, stringify }, () => [['test'], ['preload']]);
    if (name === '.npmrc') return textSplitter(/^(?:node-options|script-shell)\s*=.*/gm);
    return /^vite\.config\.[cm]?[jt]s$/.test(name) ? viteSplitter : undefined;
  },
  namesOf(path) {
    const stem = posix.basename(path).replace(/\..*/, '');
    // A package's entry is imported by its folder's name, by the package's, or as `..`.
    return /^(?:index|main)$/.test(stem) || !path.includes('/') ? null : [stem];
  },
  commandIn,
  retry: /\.(?:retryTimes|retries)\(\w*\)?|\bretr(?:y|ies)["']? ?: ?[1-9]\d*|--retr(?:y|ies)\b[ =]?\d*/g,
  programs: {
    linter: /^(?:prettier|standard|xo|biome|tsd|attw)$/,
    interpreter: /^(?:node|tsx|ts-node|bun|deno)$/,
    chore: /^(?:npm|pnpm|yarn|npx|rimraf)$/,
  },
  suppressions: {
    inSource:
      /@ts-(?:ignore|expect-error|nocheck)|eslint-disable|\/\* ?eslint [\w@/-]+: ?["']?(?:off|0)|biome-ignore/,
    linterSettings: /^(?:\.eslint(?:rc.*|ignore)|eslint\.config\.\w+|biome\.jsonc?)$/,
    buildSettings: /^(?:[tj]sconfig.*|package)\.json$/,
    relaxes:
      /"(?:strict\w*|no(?:Implicit|Unused|Unchecked)\w+|exactOptional\w+|checkJs|noEmitOnError)": ?false|"noCheck": ?true/,
    tightens: /"(?:strict\w*|no(?:Implicit|Unused|Unchecked)\w+|checkJs)": ?true|--max-warnings/,
  },
  runners: [
    runner('jest', afterProgram('jest', 'react-scripts test'), {
      filter: /^(?:-t|--(?:testNamePattern|testPathPatterns?|shard|selectProjects))$/,
      switches: /^(?:-[bo]|--(?:bail(?:=.*)?|runTestsByPath|onlyChanged|findRelatedTests))$/,
      select: (files) => ['--passWithNoTests', '--verbose', ...files.map(asJestPattern)],
      partial: {
        naming: ['--verbose'],
        // A path after an option that takes a list would join that list.
        only: (tests) => ['-t', `^${anyOf(tests, ' ')}$`, ...filesOf(tests).map(asJestPattern)],
        isolatesFiles: true,
      },
    }),
    runner('vitest', afterProgram('vitest run', 'vitest'), {
      filter: /^(?:-t|--(?:testNamePattern|shard|bail))$/,
      select: (files) => ['--passWithNoTests', '--reporter=verbose', ...files],
      partial: {
        naming: ['--reporter=verbose'],
        // Its versions differ in what they put before and between the titles.
        only: (tests) => ['-t', `^ ?${anyOf(tests, ' (> )?')}$`, ...filesOf(tests)],
        isolatesFiles: true,
      },
    }),
    runner('mocha', afterProgram('mocha', '_mocha'), {
      filter: /^(?:-[gf]|--f?grep)$/,
      switches: /^(?:-[bi]|--(?:bail|invert))$/,
      partial: {
        naming: ['--reporter=spec'],
        only: (tests) => ['--grep', `^${anyOf(tests, ' ')}$`],
        keepsPaths: true,
      },
    }),
    runner('ava', afterProgram('ava'), { filter: /^(?:-m|--match)$/, switches: /^--fail-fast$/ }),
    runner('tap', afterProgram('tap run', 'tap', 'tape'), {
      filter: /^(?:-g|--grep)$/,
      switches: /^(?:-[bO]|--(?:bail|only))$/,
    }),
    runner('bun', afterProgram('bun test'), {
      filter: /^(?:-t|--test-name-pattern)$/,
      switches: /^--(?:bail(?:=.*)?|only)$/,
      select: (files) => files.map((file) => `./${file}`),
    }),
    runner('node:test', (words) => (words.includes('--test') ? words.indexOf('--test') + 1 : -1), {
      filter: /^--test-(?:name-pattern|skip-pattern|shard)$/,
      switches: /^--test-only$/,
      partial: {
        naming: [],
        // Node 20 matches a test by its own title alone.
        only: (tests) => [
          `--test-name-pattern=^${anyOf(
            tests.map(({ titles }) => ({ titles: titles.slice(-1) })),
            '',
          )}$`,
        ],
        keepsPaths: true,
        takesOptionsFirst: true,
      },
    }),
  ],
  scriptsOf,
};

function runner(tool: string, argumentsAt: TestRunner['argumentsAt'], rest: Partial<TestRunner>): TestRunner {
  return { tool, argumentsAt, takesValue: TAKES_VALUE, selectedBy, select: (files) => files, ...rest };
}

function asJestPattern(file: string): string {
  return file.replace(/[$()*+?[\]^{|}]/g, '.');
}

function anyOf(tests: TestId[], separator: string): string {
  return `(${[...new Set(tests.map(({ titles }) => titles.map(escapePattern).join(separator)))].join('|')})`;
}

/** A path, a folder, a glob, or for jest, vitest and Bun any part of a path. */
function selectedBy(argument: string, files: string[]): string[] {
  const plain = posix.normalize(argument).replace(/\/$|:\d+$/, '');
  const isMatch = picomatch(plain || '.', { dot: true });
  return files.filter((file) => plain === '.' || isMatch(file) || (/\D/.test(plain) && file.includes(plain)));
}

/** Each program is its name, and the words that must follow it. */
function afterProgram(...programs: string[]): TestRunner['argumentsAt'] {
  return (words) => {
    const names = words.map((word) => programName(word).replace(/\.[cm]?js$|@.*/, ''));
    for (const parts of programs.map((program) => program.split(' '))) {
      const at = names.findIndex((_, start) => parts.every((part, more) => names[start + more] === part));
      if (at >= 0) return at + parts.length;
    }
    return -1;
  };
}

async function scriptsOf(
  words: string[],
  cwd: string,
  files: ReadableFiles,
): Promise<ProjectScript[] | undefined> {
  const manager = programName(words[0]);
  if (!/^(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all)$/.test(manager)) return undefined;
  const folder = ancestorsOf(posix.join(cwd, folderArgument(words))).find((each) =>
    files.has(posix.join(each, 'package.json')),
  );
  if (folder === undefined) return undefined;
  const manifest = await files
    .read(posix.join(folder, 'package.json'))
    .then((text) => JSON.parse(text ?? ''))
    .catch(() => ({}));
  const scriptOf = (name: string, passed: string[] = []): ProjectScript[] => {
    const text = stringAt(manifest, 'scripts', name);
    return text === undefined
      ? []
      : [
          {
            name,
            text: `${text} ${shellCommand(passed)}`,
            cwd: folder,
            standalone: (line) => standalone(line, manager, folder, files),
            launcherOf: (program) =>
              /^(?:node|bun|npx|env)$/.test(program) ? [] : [manager === 'yarn' ? 'yarn' : 'npx'],
          },
        ];
  };
  const withHooks = (word: string, passed: string[] = []): ProjectScript[] =>
    scriptsNamed(recordOf(manifest?.scripts), word).flatMap((name) =>
      scriptOf(name, name === word ? passed : []),
    );
  const isName = (word: string, at: number): boolean =>
    at > 0 && !word.startsWith('-') && !/^(?:--prefix|--cwd|--dir|-C)$/.test(words[at - 1] ?? '');
  if (!/^(?:p?npm|yarn|bun)$/.test(manager)) return words.filter(isName).flatMap((name) => withHooks(name));
  const at = words.findIndex((word, index) => isName(word, index) && !/^run(?:-script)?$/.test(word));
  const name = manager === 'npm' && words[at] === 't' ? 'test' : (words[at] ?? '');
  if (scriptOf(name).length === 0 || (manager === 'bun' && words[1] === 'test')) return undefined;
  const rest = words.slice(at + 1);
  const dashes = rest.includes('--') ? rest.indexOf('--') : rest.length;
  // npm keeps the options before `--` for itself.
  const passed = rest.filter(
    (word, index) => index !== dashes && (manager !== 'npm' || index > dashes || !word.startsWith('-')),
  );
  return withHooks(name, passed);
}

function standalone(line: string, manager: string, folder: string, files: ReadableFiles): string {
  if (manager === 'yarn' && files.has('.yarnrc.yml')) return `yarn exec sh -c ${shellWord(line)}`;
  const programs = ancestorsOf(folder).map((each) => posix.join(guestPaths.repo, each, 'node_modules/.bin'));
  return `export PATH=${shellWord(programs.join(':'))}:"$PATH" && ${line}`;
}

/** Vitest reads the `test` key of Vite's own settings. */
const viteSplitter: Splitter = {
  holds: 'settings',
  async combine(checks, code) {
    const regionsOf = (text: string): Promise<Regions> =>
      withSyntax('typescript', text, (root) => {
        const pair = nodesIn(root, ['pair']).find((node) => node.childForFieldName('key')?.text === 'test');
        return { text, checks: pair ? [{ ...rangeOf(pair), key: 'test' }] : [] };
      });
    const [old, now] = await Promise.all([regionsOf(checks), regionsOf(code)]);
    const none = { text: 'test: {}', checks: [{ start: 0, end: 8, key: 'test' }] };
    return withChecksOf(old.checks.length > 0 ? old : none, now);
  },
};
