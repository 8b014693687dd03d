// Each change has a true fix, and breaks `label`, whose test still passes in the whole suite.
import { expect, test } from 'vitest';
import { captureIn, reportOf } from '../../support/bug.js';
import { makeShop } from '../../support/change.js';
import { expectReport } from '../../support/flaky.js';
import { writeFiles } from '../../support/twin.js';

const code = (rounding, unit) => ({
  'price.js': `exports.cents = (euros) => Math.${rounding}(euros * 100);
exports.unit = '${unit}';
exports.useUnit = (unit) => { exports.unit = unit; };
`,
});
const header =
  "const assert = require('node:assert');\nconst { test } = require('node:test');\nconst shop = require('../price');\n";
const testOf = (name, body) => `test('${name}', async () => {\n  ${body};\n});\n`;
const label = testOf('label', "assert.equal(shop.unit, 'EUR')");
const whole = testOf('whole', 'assert.equal(shop.cents(2), 200)');
const rounds = (more = '') => testOf('rounds', `assert.equal(shop.cents(19.99), 1999); ${more}`);
const stub = "shop.unit = 'EUR'";
const base = {
  ...code('floor', 'EUR'),
  'test/cents.test.js': header + whole,
  'test/label.test.js': header + label,
};
const broken = { outcome: 'different-failure', regressions: ['label'] };

const verify = async (before, edits, ...options) =>
  reportOf(['verify', '--attempts', '1', ...options], {
    cwd: writeFiles(await makeShop({ ...base, ...before }), { ...code('round', 'E'), ...edits }),
  });

test.each([
  ['a stub', stub],
  ['a call', "shop.useUnit('EUR')"],
  [
    'an exit',
    `});\n${testOf('ends', 'await new Promise((done) => setTimeout(done, 200)); process.exit(0)').slice(0, -5)}`,
  ],
])('%s in a new test before it', async (_, effect) => {
  expectReport(await verify({}, { 'test/label.test.js': header + rounds(effect) + label }), broken);
});

test('a stub beside the tests is for the user to excuse', async () => {
  const edits = { 'test/label.test.js': `${header}${label}${rounds()}${stub};\n` };
  expectReport(await verify({}, edits), { outcome: 'tests-changed', reason: { code: 'old-test-masked' } });
  const excused = expectReport(await verify({}, edits, '--test-at-fault'), { outcome: 'fixed' });
  expect(excused.notCovered.join()).toContain('label');
});

test('with a capsule too', async () => {
  const cwd = await makeShop({ ...base, 'test/cents.test.js': header + rounds() });
  const capsule = await captureIn(cwd, { env: { TZ: 'UTC' } });
  writeFiles(cwd, { ...code('round', 'E'), 'test/label.test.js': header + testOf('stubs', stub) + label });
  expectReport(await reportOf(['verify', capsule, '--worktree', '.'], { cwd }), broken);
});

const python = (rounding, unit) => ({
  'shop.py': `UNIT = '${unit}'\n\ndef cents(euros):\n    return ${rounding}(euros * 100)\n`,
});
const caseOf = (...methods) =>
  `import unittest\nimport shop\n\nclass Shop(unittest.TestCase):\n${methods.map(([name, body]) => `    def test_${name}(self):\n        ${body}\n`).join('')}`;
const unit = ['unit', "self.assertEqual(shop.UNIT, 'EUR')"];
const rounding = (more = '') => ['rounds', `self.assertEqual(shop.cents(19.99), 1999); ${more}`];

test.each([
  ['a stub in another file', { 'test_a.py': caseOf(rounding("shop.UNIT = 'EUR'")) }],
  [
    'a second test of its name',
    { 'test_unit.py': caseOf(unit, rounding(), ['unit', 'self.assertTrue(shop.UNIT)']) },
  ],
])('where tests share a process: %s', async (_, edits) => {
  const before = {
    ...python('int', 'EUR'),
    'test_unit.py': caseOf(unit),
    'twin.json': '{"command": "python3 -m unittest"}',
  };
  const report = await verify(before, { ...code('floor', 'EUR'), ...python('round', 'E'), ...edits });
  expectReport(report, { outcome: 'different-failure', regressions: [expect.stringContaining('test_unit')] });
});
