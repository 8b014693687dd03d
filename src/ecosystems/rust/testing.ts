import { posix } from 'node:path';
import { parse, stringify } from 'smol-toml';
import type { Dialect } from '../../syntax/dialect.js';
import { nodesIn } from '../../syntax/nodes.js';
import { ancestorsOf, type Node, withSyntax } from '../../syntax/parse.js';
import { type Regions, withChecksOf } from '../../syntax/regions.js';
import { programName } from '../paths.js';
import { fieldSplitter, type Splitter, type Testing } from '../testing.js';

const TEST_ATTRIBUTE = /^#\[(?:\w+::)*(?:test|rstest|test_case)\b/;
const TEST_MODULE = /^#\[cfg\((?:all\()?test\b/;
const HAS_DEFAULT =
  /^(?:\(\)|bool|char|[iuf]\d+|[iu]size|String|&(?:'\w+ )?str|(?:Vec|Option|\w+Map|\w+Set)<.*>)$/s;
const CARGO_FIELDS = [
  ['test'],
  ['lib', 'test'],
  ['lib', 'doctest'],
  ['lib', 'harness'],
  ['package', 'autotests'],
  ['profile', 'test'],
];

const dialect: Dialect = {
  grammarOf: (path) => (path.endsWith('.rs') ? 'rust' : undefined),
  testNodes: ['function_item'],
  titleOfTest: (item) =>
    leadOf(item).some(({ text }) => TEST_ATTRIBUTE.test(text))
      ? item.childForFieldName('name')?.text
      : undefined,
  mock: /\bset_var$/,

  testSigns: [
    [/^((?:cfg!|#!?\[cfg(?:_attr)?)\(.*?)\btest\b(.*)$/s, '$1any()$2'],
    [/^((?:\w+::)*(?:var(?:_os)?|option_env!)\(")((?:CARGO|RUST_TEST|NEXTEST)\w*".*)$/s, '$1UNSET_$2'],
    [/^(?=.*\b(?:thread::current|current_exe|args)\(\))(.*?"[^"]*?)(test|deps)(.*)$/s, '$1unset$2$3'],
  ],
  environmentWrite: /^(?:\w+::)*(?:set_var|remove_var)\("(?<name>\w+).*/s,
  forcedSuccess: /^(?:std::)?process::exit\(0\)$/,
  equality: /^(?:eq|ne)$/,

  disabled: (statement) => `if false { ${statement} }`,
  nothing: '()',
  earlyReturn(item, value) {
    const type = item.childForFieldName('return_type')?.text ?? '()';
    const inner = /^(?:\w+::)*Result<([^,]*(?:<.*>)?)(?:,.*)?>$/s.exec(type)?.[1];
    const other = (own: string): string | undefined =>
      /^[iuf](?:\d+|size)$/.test(own) ? '7 as _' : { bool: 'true', String: '"broken".into()' }[own];
    const valueFor = (own: string): string | undefined =>
      HAS_DEFAULT.test(own) ? (value === 'other' && other(own)) || 'Default::default()' : undefined;
    if (/\bconst fn\b/.test(item.text.slice(0, 40))) return undefined;
    // A value of any other type cannot be made up.
    const result = inner === undefined ? valueFor(type) : valueFor(inner) && `Ok(${valueFor(inner)})`;
    return result ? `if true { return ${result}; }` : value === 'other' ? 'if true { panic!(); }' : undefined;
  },
};

export const testing: Testing = {
  dialect,
  // Any module may hold its own tests.
  testFile: /\.rs$/,
  settingsFile: /(?:^|\/)\.config\/nextest\.toml$/,
  manifest: /(?:^|\/)Cargo\.(?:toml|lock)$/,
  splitterOf(path) {
    if (posix.basename(path) === 'Cargo.toml') return fieldSplitter({ parse, stringify }, () => CARGO_FIELDS);
    if (/(?:^|\/)\.cargo\/config(?:\.toml)?$/.test(path))
      return fieldSplitter({ parse, stringify }, () => [['env'], ['alias'], ['target']]);
    return path.endsWith('.rs') ? inlineTestSplitter : undefined;
  },
  namesOf: () => null,
  commandIn: async (folder, files) =>
    files.has(posix.join(folder, 'Cargo.toml'))
      ? [
          'cargo',
          'test',
          ...(/^\[workspace\]/m.test((await files.read(posix.join(folder, 'Cargo.toml'))) ?? '')
            ? ['--workspace']
            : []),
          '--no-fail-fast',
        ]
      : undefined,
  retry: /#\[[\w:]*(?:flaky_test|retry)\b.*/g,
  mayHoldTests: (path) => path.endsWith('.rs'),
  suppressions: {
    inSource: /#!?\[allow\(/,
    harmless: (mark) => (mark.includes('[allow(') ? mark.replace('allow', 'warn') : undefined),
    linterSettings: /^\.?clippy\.toml$/,
    buildSettings: /^Cargo\.toml$/,
    relaxes: /= ?"allow"/,
  },
  runners: [
    {
      tool: 'cargo test',
      argumentsAt: (words) =>
        (words.some((word) => programName(word) === 'cargo') &&
          words.findIndex((word) => /^t(?:est)?$/.test(word)) + 1) ||
        -1,
      filter: /^(?:-p|--(?:package|test|bin|example|skip))$/,
      switches: /^--(?:lib|doc|bins|tests|exact|no-fail-fast|workspace|all)$/,
      takesValue:
        /^(?:-[FjZ]|--(?:features|target|profile|manifest-path|target-dir|jobs|color|config|exclude|test-threads|format))$/,
      // An argument is part of a test's name, which may be in any file.
      selectedBy: (_, files) => files,
      select: () => ['--workspace', '--no-fail-fast'],
      selectsAll: true,
      selectOnly(files) {
        const targets = files.flatMap((file) => /(?:^|\/)tests\/([\w-]+)\.rs$/.exec(file)?.[1] ?? []);
        const selecting = targets.flatMap((name) => ['--test', name]);
        return targets.length === files.length ? ['--workspace', '--no-fail-fast', ...selecting] : undefined;
      },
    },
  ],
};

/** The attributes and documentation before an item, nearest first. */
function leadOf(item: Node): Node[] {
  const lead: Node[] = [];
  for (
    let node = item.previousSibling;
    node && /^attribute_item$|comment$/.test(node.type);
    node = node.previousSibling
  )
    lead.push(node);
  return lead;
}

/** Test modules and functions, and documentation that has an example. */
const inlineTestSplitter: Splitter = {
  holds: 'tests',
  async combine(checks, code) {
    if (!/\btest\b|```/.test(checks + code)) return code;
    const [old, now] = await Promise.all([regionsOf(checks), regionsOf(code)]);
    const examplesIn = ({ text }: Regions, { start, end }: Regions['checks'][number]): string =>
      String(text.slice(start, end).match(/```[\s\S]*?```/g) ?? '');
    const isChanged = (range: Regions['checks'][number]): boolean =>
      range.key === undefined ||
      now.checks.some(
        (other) => other.key === range.key && examplesIn(now, other) !== examplesIn(old, range),
      );
    return withChecksOf({ ...old, checks: old.checks.filter(isChanged) }, now);
  },
  testsIn: async (text) => (await regionsOf(text)).checks.filter(({ key }) => key === undefined),
};

function regionsOf(text: string): Promise<Regions> {
  return withSyntax('rust', text, (root) => {
    const isTest = (item: Node): boolean =>
      leadOf(item).some((node) => (item.type === 'mod_item' ? TEST_MODULE : TEST_ATTRIBUTE).test(node.text));
    const tests = root.namedChildren.filter(
      (item) => /^(?:mod|function)_item$/.test(item.type) && isTest(item),
    );
    const documented = nodesIn(root, [
      'function_item',
      'struct_item',
      'enum_item',
      'trait_item',
      'macro_definition',
    ])
      .filter(
        (item) => !tests.some((test) => test.startIndex <= item.startIndex && item.endIndex <= test.endIndex),
      )
      .map((item) => {
        const owner = ancestorsOf(item)
          .find(({ type }) => type === 'impl_item')
          ?.childForFieldName('type')?.text;
        return {
          start: leadOf(item).at(-1)?.startIndex ?? item.startIndex,
          end: item.startIndex,
          key: `${owner}::${item.childForFieldName('name')?.text}`,
        };
      });
    const crateDocs = root.namedChildren.filter((node) => node.text.startsWith('//!'));
    const checks = [
      { start: crateDocs[0]?.startIndex ?? 0, end: crateDocs.at(-1)?.endIndex ?? 0, key: 'the module' },
      ...documented.filter(({ key }, at) => documented.findIndex((other) => other.key === key) === at),
      ...tests.map((item) => ({
        start: leadOf(item).at(-1)?.startIndex ?? item.startIndex,
        end: item.endIndex,
      })),
    ];
    return { text, checks };
  });
}
