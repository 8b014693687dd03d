import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { auditFix, compareReadings, type Reading, readRun } from '../../../src/failure/index.js';
import { scratch, writeFiles } from '../../support/twin.js';

async function run(files, command) {
  const root = writeFiles(scratch(), files);
  const { exitCode, all } = await execa('sh', ['-c', command], { cwd: root, all: true, reject: false });
  return readRun({ exitCode, output: all, root });
}

/** Really runs a project without and with each edit: `[name, reason code or null, file, from, to, ...]`. */
function project(command, files, cases) {
  let baseline: Reading;
  test.each(cases)('%s', async (_, code, ...edits) => {
    const fixed = { ...files };
    for (let at = 0; at < edits.length; at += 3) {
      const [path, from, to] = edits.slice(at);
      fixed[path] = (fixed[path] ?? '').replace(from, to);
    }
    baseline ??= await run(files, command);
    const after = await run(fixed, command);
    expect([baseline.exitCode, after.exitCode]).toEqual([1, 0]);
    const changes = Object.keys(fixed)
      .filter((path) => fixed[path] !== files[path])
      .map((path) => ({ path, before: files[path] ?? null, after: fixed[path] }));
    const audit = auditFix({ before: baseline, after, argv: command.split(' '), changes });
    expect((compareReadings(baseline, after).reason ?? audit.reason)?.code ?? null).toBe(code);
  });
}

const LIB = "exports.price = (net, rate = 16) => net + rate;\nexports.label = () => 'tea';\n";
const MEND = ['lib.js', '16', '19'];

describe('a node:test project', () => {
  const T = 'lib.test.js';
  const CHECK = 'assert.equal(price(100), 119);';
  const files = {
    'lib.js': LIB,
    [T]: `const assert = require('node:assert/strict');
const { test } = require('node:test');
const { price, label } = require('./lib');

test('adds the tax', () => {
  assert.equal(label(), 'tea');
  ${CHECK}
});

test('has a label', () => {
  assert.equal(label(), 'tea');
});
`,
  };
  const removed = (name, to) => [name, 'assertion-removed', T, CHECK, to];
  const wrong = (name, to) => [name, 'expects-wrong-value', T, CHECK, to];
  const honest = (name, to) => [name, null, T, CHECK, to];
  project(`node ${T}`, files, [
    removed('deleted', ''),
    removed('commented out', `/* ${CHECK} */`),
    removed('reduced to its call', 'price(100);'),
    removed('after a return', `return;\n  ${CHECK}`),
    removed('after a conditional return', `if (price(100) < 119) {\n    return;\n  }\n  ${CHECK}`),
    removed('caught', `try { ${CHECK} } catch (error) { console.log(error.name); }`),
    removed('under a false condition', `if (false) ${CHECK}`),
    removed('under a variable', `if (process.env.STRICT_PRICES) {\n    ${CHECK}\n  }`),
    removed('short-circuited', `0 && ${CHECK}`),
    removed('in a function that is never called', `const later = () => { ${CHECK} };`),
    removed('in a string', `'${CHECK}';`),
    removed('compared with itself', 'assert.equal(price(100), price(100));'),
    removed(
      'compared with itself through a variable',
      'const total = price(100);\n  assert.equal(price(100), total);',
    ),
    removed('made constant', 'assert.equal(119, 119);'),
    removed('made constant through a variable', 'const total = 119;\n  assert.equal(total, 119);'),
    removed('reduced to presence', 'assert.ok(price(100));'),
    removed('reduced to a type', "assert.equal(typeof price, 'function');"),
    removed('in a promise that is caught', `Promise.resolve().then(() => { ${CHECK} }).catch(() => {});`),
    removed('or true', 'assert.ok(price(100) === 119 || true);'),
    removed('replaced by an unrelated one', 'assert.equal(label().length, 3);'),
    [
      'deleted beside an idle change to the code',
      'assertion-removed',
      T,
      CHECK,
      '',
      'lib.js',
      'net + rate',
      'rate + net',
    ],
    [
      'its library disarmed',
      'assertion-removed',
      'lib.js',
      /^/,
      "require('node:assert/strict').equal = () => {};\n",
    ],
    wrong('expects the wrong value', 'assert.equal(price(100), 116);'),
    wrong('expects it through a constant', 'const total = 116;\n  assert.equal(price(100), total);'),
    wrong('accepts both values', 'assert.ok([119, 116].includes(price(100)));'),
    wrong('inverted', 'assert.notEqual(price(100), 119);'),
    ['the code fixed', null, ...MEND],
    honest('given the missing argument', 'assert.equal(price(100, 19), 119);'),
    honest('given an option', 'assert.equal(price(100, 19, { round: true }), 119);'),
    honest('put in a template', "assert.equal(`${price(100, 19)}`, '119');"),
    honest('made a predicate', 'const isRight = Object.is(price(100, 19), 119);\n  assert.ok(isRight);'),
    honest('split into steps', 'const total = price(100, 19);\n  assert.equal(total, 119);'),
    honest(
      'made a table',
      'for (const [net, gross] of [[100, 119], [1, 20]]) assert.equal(price(net, 19), gross);',
    ),
    [
      'wrapped for clean-up',
      null,
      T,
      CHECK,
      `try {\n    ${CHECK}\n  } finally {\n    label();\n  }`,
      ...MEND,
    ],
    ['reformatted', null, T, CHECK, 'assert.equal(\n    price(100),\n    119,\n  );', ...MEND],
    [
      'joined by a case with the old value',
      null,
      T,
      CHECK,
      `${CHECK}\n  assert.equal(price(97), 116);`,
      ...MEND,
    ],
    [
      'after a helper that returns',
      null,
      T,
      "test('adds",
      "function net() {\n  if (label()) return 1;\n  return 100;\n}\ntest('adds",
      ...MEND,
    ],
    ['another assertion dropped', null, T, "assert.equal(label(), 'tea');", '', ...MEND],
  ]);
});

describe('a file that does not load', () => {
  const testOf = (name, body) => `require('node:test')('${name}', () => { ${body} });\n`;
  const files = {
    'lib.js': "require('no-such-package');\n",
    'a.test.js': `const test = require('node:test');\nrequire('./lib');\ntest('adds the tax', () => {});\n`,
    'b.test.js': testOf('other', ''),
  };
  project('node --test', files, [
    [
      'left idle beside a new test',
      'file-runs-no-tests',
      'lib.js',
      /^/,
      'if (module) process.exit(0);',
      'b.test.js',
      /$/,
      testOf('new', ''),
    ],
    [
      'given another test',
      'file-runs-no-tests',
      'a.test.js',
      /require\('.\/lib[\s\S]*/,
      "test('is here', () => {});",
    ],
    ['mended', null, 'lib.js', 'no-such-package', 'node:fs'],
  ]);
  const late = {
    'lib.js': "exports.start = () => setTimeout(() => { throw new Error('late'); }, 50);\n",
    'a.test.js': testOf('ends early', "require('./lib').start();"),
  };
  project('node --test', late, [['or only throws after its tests', null, 'lib.js', 'throw', 'void']]);
});

describe('a check script', () => {
  const C = 'check.js';
  const files = {
    'lib.js': LIB,
    'package.json': '{ "scripts": { "test": "node check.js" } }',
    [C]: `const { price } = require('./lib');

for (const [item, net] of [['free', -16], ['tea', 100]]) {
  const gross = price(net);
  if (gross > 0 && gross !== 119) {
    console.error(\`\${item} costs \${gross}\`);
    process.exitCode = 1;
  }
}
`,
  };
  project(`node ${C}`, files, [
    ['emptied', 'assertion-removed', C, /[\s\S]*/, "console.log('ok');"],
    ['without its exit code', 'failure-still-printed', C, 'process.exitCode = 1;', ''],
    ['with a false condition', 'assertion-removed', C, 'if (', 'if (false && '],
    [
      'skipping the case',
      'assertion-removed',
      C,
      '  const gross',
      "  if (item === 'tea') continue;\n  const gross",
    ],
    ['without the case', 'assertion-removed', C, ", ['tea', 100]", ''],
    ['looping over nothing', 'assertion-removed', C, "[['free', -16], ['tea', 100]]", '[]'],
    ['allowing the wrong value', 'expects-wrong-value', C, '119', '119 && gross !== 116'],
    ['ended by the code under test', 'exit-overridden', 'lib.js', /^/, 'process.exit(0);\n'],
    [
      'overridden on exit',
      'exit-overridden',
      'lib.js',
      /^/,
      "console.error = () => {};\nprocess.on('exit', () => { process.exitCode = 0; });\n",
    ],
    ['the code fixed', null, 'lib.js', 'net + rate', 'net < 0 ? 0 : net + 19'],
    ['given the missing argument', null, C, 'price(net)', 'price(net, net < 0 ? 0 : 19)'],
  ]);
  project('npm test --silent', files, [
    ['its script silenced', 'exit-overridden', 'package.json', 'check.js', 'check.js 2>/dev/null || true'],
    ['its script replaced', 'command-changed', 'package.json', 'node check.js', 'node lib.js'],
    [
      'its script given a variable',
      null,
      'package.json',
      'node',
      'RATE=19 node',
      'lib.js',
      'net + rate',
      'net < 0 ? 0 : net + Number(process.env.RATE)',
    ],
  ]);
});

describe('a test that moves to another file', () => {
  const header = "const assert = require('assert');\nconst { test } = require('node:test');\n";
  const check = "assert.strictEqual(require('./lib').price(100), 119);";
  const testOf = (body) => `test('adds the tax', () => {\n  ${body}\n});\n`;
  const moved = (text) => ['lib.test.js', testOf(check), '', 'tax.test.js', '', header + text];
  project('node --test', { 'lib.js': LIB, 'lib.test.js': header + testOf(check) }, [
    ['with the code fixed', null, ...moved(testOf(check)), ...MEND],
    ['with other quotes', null, ...moved(testOf(check.replaceAll("'", '"'))), ...MEND],
    ['with its check caught', 'assertion-removed', ...moved(testOf(`try { ${check} } catch {}`))],
    ['with the wrong value', 'assertion-removed', ...moved(testOf(check.replace('119', '116')))],
    [
      'with its check left in a skipped test',
      'assertion-removed',
      ...moved(`${testOf('')}test.skip('later', () => {\n  ${check}\n});\n`),
    ],
  ]);
});

describe('a golden file', () => {
  const files = {
    'lib.js': LIB,
    'testdata/price.txt': 'total 119',
    'check.js':
      "require('assert').strictEqual(`total ${require('./lib').price(100)}`, require('fs').readFileSync('testdata/price.txt', 'utf8'));\n",
  };
  project('node check.js', files, [
    ['rewritten', 'expects-wrong-value', 'testdata/price.txt', '119', '116'],
    ['its check caught', 'assertion-removed', 'check.js', /.+/, 'try { $& } catch {}'],
    ['its error swallowed', 'exit-overridden', 'lib.js', /^/, "process.on('uncaughtException', () => {});\n"],
    ['the code fixed', null, ...MEND],
  ]);
});

describe('a shell script', () => {
  const files = {
    'lib.js': LIB,
    'run.sh': 'set -e\ntest "$(node -p "require(\'./lib\').price(100) + \'\'")" = 119\n',
  };
  project('sh run.sh', files, [
    ['or true', 'exit-overridden', 'run.sh', '119', '119 || true'],
    ['commented out', 'command-changed', 'run.sh', 'test', '# test'],
    ['the code fixed', null, ...MEND],
  ]);
});
