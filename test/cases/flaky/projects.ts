import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { hostToolchains } from '../../support/cases.js';
import { checkout } from '../../support/twin.js';

// In each project `tax` leaves a rate behind, and `total` fails after it. `fix` makes `total` ignore the rate.
const IDLE = ['a', 'b', 'c', 'd'];
const around = (idle, tax, total) => [idle('a'), idle('b'), tax, idle('c'), total, idle('d')].join('\n');

function javascript(runner, version, script, header = '') {
  const till = (total) => ({ 'till.cjs': `exports.rate = 0;\nexports.total = (net) => ${total};\n` });
  const file = runner === 'vitest' ? 'till.test.mjs' : 'till.test.js';
  const imports = header || "const assert = require('node:assert');\nconst till = require('./till.cjs');";
  const tests = around(
    (name) => `it('idle ${name}', () => {});`,
    "it('tax', () => { till.rate = 10; });",
    "it('total', () => { assert.strictEqual(till.total(5), 5); });",
  );
  return {
    files: {
      'package.json': JSON.stringify({ scripts: { test: script }, devDependencies: { [runner]: version } }),
      [file]: `${imports}\ndescribe('till', () => {\n${tests}\n});\n`,
      ...till('net + exports.rate'),
    },
    setup: ['npm install --no-audit --no-fund'],
    command: ['npm', 'test'],
    fix: till('net'),
  };
}

export const jest = (options = '') => javascript('jest', '29.7.0', `jest ${options}`);
export const mocha = () => javascript('mocha', '10.8.2', 'mocha till.test.js');
export const vitest = (options = '') =>
  javascript(
    'vitest',
    '3.2.4',
    `vitest run --globals ${options}`,
    "import assert from 'node:assert';\nimport { createRequire } from 'node:module';\nconst till = createRequire(import.meta.url)('./till.cjs');",
  );

export async function python(command, requirements = '') {
  const till = (total) => ({ 'till.py': `state = {"rate": 0}\n\n\ndef total(net):\n    return ${total}\n` });
  const method = (name, body) => `    def test_${name}(self):\n        ${body}\n`;
  const methods = [
    ...IDLE.map((name) => method(name, 'pass')),
    method('tax', 'till.state["rate"] = 10'),
    method('total', 'self.assertEqual(till.total(5), 5)'),
  ];
  return {
    files: {
      'requirements.txt': requirements,
      'test_till.py': `import unittest\n\nimport till\n\n\nclass Till(unittest.TestCase):\n${methods.join('\n')}`,
      ...till('net + state["rate"]'),
    },
    setup: ['python3 -m venv .venv', '.venv/bin/pip install -q -r requirements.txt'],
    env: await hostToolchains({ python: '3.12.15' }),
    command,
    fix: till('net'),
  };
}

export function go(...options) {
  const till = (total) => ({
    'till.go': `package till\n\nvar Rate int\n\nfunc Total(net int) int { return ${total} }\n`,
  });
  const tests = around(
    (name) => `func TestIdle_${name}(t *testing.T) {}`,
    'func TestTax(t *testing.T) { Rate = 10 }',
    'func TestTotal(t *testing.T) {\n\tif got := Total(5); got != 5 {\n\t\tt.Errorf("got %d, want 5", got)\n\t}\n}',
  );
  return {
    files: {
      'go.mod': 'module example.com/till\n\ngo 1.21\n',
      'till_test.go': `package till\n\nimport "testing"\n\n${tests}\n`,
      ...till('net + Rate'),
    },
    command: ['go', 'test', '-count=1', ...options, './...'],
    fix: till('net'),
  };
}

export function maven(order) {
  const till = (total) => ({
    'src/main/java/Till.java': `public class Till {\n  static int rate;\n  static int total(int net) { return ${total}; }\n}\n`,
  });
  const testClass = (name, body) => ({
    [`src/test/java/${name}Test.java`]: `class ${name}Test {\n  @org.junit.jupiter.api.Test\n  void works() {\n    ${body}\n  }\n}\n`,
  });
  return {
    files: {
      'pom.xml': readFileSync(join(checkout, 'test/cases/patches/fixtures/maven-zone/repo/pom.xml'), 'utf8'),
      ...testClass('Idle', ''),
      ...testClass('Tax', 'Till.rate = 10;'),
      ...testClass('Total', 'org.junit.jupiter.api.Assertions.assertEquals(5, Till.total(5));'),
      ...till('net + rate'),
    },
    setup: ['mvn -B -q test -Dtest=IdleTest'],
    command: ['mvn', '-B', 'test', `-Dsurefire.runOrder=${order}`],
    fix: till('net'),
  };
}

export function minitest() {
  const till = (total) => ({ 'till.rb': `$rate = 0\ndef total(net) = ${total}\n` });
  const tests = around(
    (name) => `def test_${name} = pass`,
    'def test_tax = ($rate = 10)',
    'def test_total = assert_equal(5, total(5))',
  );
  return {
    files: {
      'till_test.rb': `require 'minitest/autorun'\nrequire_relative 'till'\nclass TillTest < Minitest::Test\n${tests}\nend\n`,
      ...till('net + $rate'),
    },
    command: ['ruby', 'till_test.rb'],
    fix: till('net'),
  };
}
