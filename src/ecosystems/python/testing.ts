import { posix } from 'node:path';
import { parse, stringify } from 'smol-toml';
import { nodesIn } from '../../syntax/nodes.js';
import { ancestorsOf, type Node, rangeOf, withSyntax } from '../../syntax/parse.js';
import { type Regions, withChecksOf } from '../../syntax/regions.js';
import { programName } from '../paths.js';
import { fieldSplitter, type Splitter, type Testing, textSplitter } from '../testing.js';
import { dialect } from './dialect.js';
import { commandIn } from './test-command.js';

const TOOL_TABLES = [
  ['pytest'],
  ['pytest_env'],
  ['tox'],
  ['coverage'],
  ['hatch', 'envs'],
  ['poe', 'tasks'],
  ['pdm', 'scripts'],
];
const DEFINITIONS = ['function_definition', 'class_definition'];

export const testing: Testing = {
  dialect,
  testFile:
    /(?:^|\/)(?:test[^/]*|[^/]*_test)\.py$(?<!(?:^|\/)(?:testing|test_?(?:util|helper|support)\w*)\.py)/,
  settingsFile:
    /(?:^|\/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)|noxfile\.py|\.coveragerc)$/,
  manifest:
    /(?:^|\/)(?:pyproject\.toml|setup\.(?:py|cfg)|requirements[^/]*\.txt|(?:uv|poetry|pdm)\.lock|Pipfile(?:\.lock)?|conftest\.py)$/,
  splitterOf(path) {
    const name = posix.basename(path);
    if (name === 'pyproject.toml')
      return fieldSplitter({ parse, stringify }, () => TOOL_TABLES.map((table) => ['tool', ...table]));
    if (name === 'setup.cfg')
      return textSplitter(/^\[(?:tool:pytest|pytest|coverage:|tox:|testenv)[^\]]*\].*(?:\n(?!\[).*)*/gm);
    return name.endsWith('.py') ? doctestSplitter : undefined;
  },
  namesOf: (path) => [posix.basename(path.replace(/\/__init__\.py$/, '')).replace(/\..*/, '')],
  commandIn,
  retry: /@(?:[\w.]+\.)?(?:flaky|retry)\b.*|--(?:reruns|force-flaky)\b[ =]?\d*|^(?:reruns|retries) ?= ?\d+/gm,
  programs: { linter: /^(?:ruff|flake8|mypy|black)$/, interpreter: /^python[\d.]*$/ },
  suppressions: {
    inSource: /\bnoqa\b|type: ?ignore|pylint: ?disable/,
    linterSettings: /^(?:\.flake8|\.?(?:mypy\.ini|ruff\.toml|pylintrc))$/,
    buildSettings: /^(?:setup\.cfg|pyproject\.toml)$/,
    relaxes: /ignore_errors/,
  },
  runners: [
    {
      tool: 'pytest',
      argumentsAt: (words) =>
        words.findLastIndex(
          (word, at) => /^py\.?test$/.test(programName(word)) && words[at - 1] !== '--with',
        ) + 1 || -1,
      filter: /^(?:-k|--(?:deselect|maxfail))$/,
      switches: /^(?:-x|--(?:exitfirst|lf|last-failed|sw|stepwise))$/,
      takesValue:
        /^(?:-[cmopWn]|--(?:rootdir|confcutdir|ignore(?:-glob)?|cov(?:-config)?|basetemp|junitxml))$/,
      selectedBy(argument, files) {
        const path = posix.normalize(argument.replace(/::.*/, '')).replace(/\/$/, '');
        return files.filter((file) => path === '.' || file === path || file.startsWith(`${path}/`));
      },
      select: (files) => ['--continue-on-collection-errors', '-rapfE', ...files],
      partial: {
        naming: ['--verbosity=1'],
        only: (tests) => tests.map(({ file, titles }) => [file, ...titles].join('::')),
      },
    },
    {
      tool: 'unittest',
      selectsPart: /\.[A-Z]/,
      // Discovery takes no names of files.
      argumentsAt: (words) => (words.includes('discover') ? -1 : words.indexOf('unittest') + 1 || -1),
      filter: /^-k$/,
      switches: /^(?:-f|--failfast)$/,
      selectedBy(argument, files) {
        const name = `${argument.replace(/\.py$/, '').replaceAll('/', '.')}.`;
        return files.filter((file) => name.startsWith(`${file.slice(0, -3).replaceAll('/', '.')}.`));
      },
      select: (files) => ['-v', ...files],
      partial: {
        naming: ['-v'],
        // Without a star a pattern matches any part of a name.
        only: (tests) => tests.flatMap(({ file, titles }) => ['-k', `*${[file, ...titles].join('.')}`]),
        keepsPaths: true,
      },
    },
  ],
};

/** A docstring is a check where either version of it has an example. */
const doctestSplitter: Splitter = {
  holds: 'tests',
  async combine(checks, code) {
    if (!checks.includes('>>>')) return code;
    const [old, now] = await Promise.all([docstringsOf(checks), docstringsOf(code)]);
    const examplesIn = ({ text }: Regions, { start, end }: Regions['checks'][number]): string =>
      String(text.slice(start, end).match(/>>> .*(?:\r?\n[ \t]*(?!"{3}|'{3})\S.*)*/g) ?? '');
    const isChanged = (range: Regions['checks'][number]): boolean =>
      now.checks.some(
        (other) => other.key === range.key && examplesIn(now, other) !== examplesIn(old, range),
      );
    return withChecksOf(
      { ...old, checks: old.checks.filter((range) => examplesIn(old, range) !== '' && isChanged(range)) },
      now,
    );
  },
};

function docstringsOf(text: string): Promise<Regions> {
  const keyOf = (owner: Node): string =>
    [owner, ...ancestorsOf(owner)]
      .map((node) => (DEFINITIONS.includes(node.type) ? node.childForFieldName('name')?.text : ''))
      .join('.');
  return withSyntax('python', text, (root) => ({
    text,
    checks: [root, ...nodesIn(root, DEFINITIONS)].flatMap((owner) => {
      const first = (owner.childForFieldName('body') ?? owner).namedChildren.find(
        ({ type }) => type !== 'comment',
      );
      return first?.firstChild?.type === 'string' ? [{ ...rangeOf(first), key: keyOf(owner) }] : [];
    }),
  }));
}
