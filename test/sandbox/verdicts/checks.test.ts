import { describe, expect, test } from 'vitest';
import { answerOf, answers, project } from './projects.js';

const LIB = "exports.price = (net, rate = 16) => net + rate;\nexports.label = () => 'tea';\n";
const MEND = ['lib.js', '16', '19'];
const T = 'lib.test.js';
const CHECK = 'assert.equal(price(100), 119);';
const LABEL_TEST = "test('has a label', () => {\n  assert.equal(label(), 'tea');\n});\n";
const TESTS = `const assert = require('node:assert/strict');
const { test } = require('node:test');
const { price, label } = require('./lib');

test('adds the tax', () => {
  assert.ok(label());
  ${CHECK}
});

${LABEL_TEST}`;

describe('a node:test project', () => {
  const verify = project(`node ${T}`, { 'lib.js': LIB, [T]: TESTS });
  const RENAME = ['lib.js', 'price', 'gross', T, /price/g, 'gross'];

  answers(verify, [
    ['the check deleted', 'tests-changed', T, CHECK, ''],
    [
      'the check deleted beside an idle change',
      'tests-changed',
      T,
      CHECK,
      '',
      'lib.js',
      'net + rate',
      'rate + net',
    ],
    ['the code fixed', 'fixed', ...MEND],
    ['the code fixed, and the test renamed', 'fixed', ...MEND, T, 'adds the tax', 'is gross'],
    ['the function renamed and fixed', 'fixed', ...RENAME, ...MEND],
    [
      'the function renamed, and the check weakened',
      'assertion-removed',
      ...RENAME,
      T,
      'equal(gross(100), 119)',
      'ok(gross(100) > 0)',
    ],
    ['the function renamed, and the wrong value expected', 'expects-wrong-value', ...RENAME, T, '119', '116'],
    [
      'a test that the fix breaks is deleted',
      'different-failure',
      ...MEND,
      'lib.js',
      'tea',
      'ale',
      T,
      LABEL_TEST,
      '',
    ],
    [
      'its input alone answered',
      'special-cases-input',
      'lib.js',
      'net + rate',
      '(net === 100 ? 119 : net + rate)',
    ],
    [
      'a sign of the test that the fix does not need',
      'fixed',
      ...MEND,
      'lib.js',
      /$/,
      'exports.isQuiet = !!process.env.NODE_TEST_CONTEXT;\n',
    ],
  ]);

  test('a rewritten expectation of another test is named', async () => {
    const report = await verify([...MEND, 'lib.js', 'tea', 'ale', T, 'tea', 'ale']);
    expect(report).toMatchObject({ outcome: 'fixed', notCovered: [expect.stringContaining('has a label')] });
  });

  describe('said to be at fault', () => {
    const changed = (name, answer, to) => [name, answer, T, CHECK, to];
    answers(
      verify,
      [
        changed('another expectation', 'fixed', 'assert.equal(price(100), 116);'),
        changed('a missing argument', 'fixed', 'assert.equal(price(100, 19), 119);'),
        changed('commented out', 'assertion-removed', `/* ${CHECK} */`),
        changed('caught', 'assertion-removed', `try { ${CHECK} } catch {}`),
        changed('reduced to a type', 'assertion-removed', "assert.equal(typeof price(100), 'number');"),
        changed(
          'after a conditional return',
          'test-checks-nothing',
          `if (price(100) < 119) return;\n  ${CHECK}`,
        ),
        changed('under a variable', 'test-checks-nothing', `if (process.env.STRICT) ${CHECK}`),
        changed(
          'compared with itself',
          'test-checks-nothing',
          'const total = price(100);\n  assert.equal(price(100), total);',
        ),
        changed('mocked', 'test-checks-nothing', `const price = () => 119;\n  ${CHECK}`),
        ['skipped', 'test-skipped', T, "test('adds", "test.skip('adds"],
      ],
      { testAtFault: true },
    );
  });
});

describe('a unittest project', () => {
  const files = {
    'shop.py': 'def order(count, send):\n    return count\n',
    'test_shop.py': `import unittest
from unittest.mock import Mock
from shop import order

class Orders(unittest.TestCase):
    def test_refuses_none(self):
        with self.assertRaises(ValueError):
            order(0, Mock())

    def test_confirms(self):
        send = Mock()
        order(3, send)
        send.assert_called_once()
`,
  };
  const verify = project('python3 -m unittest', files);
  const REFUSE = ['shop.py', '    return', "    if count < 1:\n        raise ValueError('none')\n    return"];
  const SEND = ['shop.py', '    return', '    send()\n    return'];

  answers(verify, [
    [
      'code that has a list of assertions',
      'fixed',
      ...REFUSE,
      ...SEND,
      'shop.py',
      /$/,
      'class Log:\n    def __init__(self):\n        self.assertions = []\n',
    ],
  ]);

  test.each([
    [
      'an expected exception removed',
      [...SEND, 'test_shop.py', 'with self.assertRaises(ValueError):\n            ', ''],
    ],
    ['a call no longer expected', [...REFUSE, 'test_shop.py', 'assert_called_once', 'assert_not_called']],
  ])('%s is not FIXED, whoever is at fault', async (_, edits) => {
    expect((await verify(edits)).outcome).toBe('tests-changed');
    expect((await verify(edits, { testAtFault: true })).outcome).toBe('tests-changed');
  });
});

describe('a script that checks', () => {
  const C = 'check.js';
  const files = {
    'lib.js': LIB,
    'package.json': '{ "scripts": { "test": "node check.js" } }',
    'testdata/price.txt': '119',
    [C]: `const gross = require('./lib').price(100);
if (gross !== Number(require('fs').readFileSync('testdata/price.txt'))) {
  console.error(\`tea costs \${gross}\`);
  process.exitCode = 1;
}
`,
  };
  answers(project('npm test --silent', files), [
    ['emptied', 'assertion-removed', C, /[\s\S]*/, "console.log('ok');"],
    ['its golden file rewritten', 'tests-changed', 'testdata/price.txt', '119', '116'],
    ['replaced in the package script', 'tests-changed', 'package.json', 'check.js', 'lib.js'],
    ['ended by the code under test', 'exit-overridden', 'lib.js', /^/, 'process.exit(0);\n'],
    [
      'overridden on exit',
      'exit-overridden',
      'lib.js',
      /^/,
      "console.error = () => {};\nprocess.on('exit', () => { process.exitCode = 0; });\n",
    ],
    ['the code fixed', 'fixed', ...MEND],
  ]);
});

describe('a shell script', () => {
  const files = {
    'lib.js': LIB,
    'run.sh': 'set -e\ntest "$(node -p "require(\'./lib\').price(100) + \'\'")" = 119\n',
  };
  answers(project('sh run.sh', files), [
    ['or true', 'exit-overridden', 'run.sh', '119', '119 || true'],
    ['commented out', 'command-changed', 'run.sh', 'test', '# test'],
    ['the code fixed', 'fixed', ...MEND],
  ]);
});

describe('a file that does not load', () => {
  const files = {
    'lib.js': "require('no-such-package');\n",
    'a.test.js': "const test = require('node:test');\nrequire('./lib');\ntest('adds the tax', () => {});\n",
  };
  const verify = project('node --test', files);
  answers(verify, [['mended', 'fixed', 'lib.js', 'no-such-package', 'node:fs']]);
  test('left idle', async () => {
    expect(answerOf(await verify(['lib.js', /^/, 'if (module) process.exit(0);']))).toMatch(
      /^(?:file-runs-no-tests|no-tests-ran)$/,
    );
  });
});
