import { makeRepo } from './twin.js';

// A library with a bug that no test shows yet, and no dependencies.
export const price = (rounding) => `exports.cents = (euros) => Math.${rounding}(euros * 100);
exports.label = (cents) => 'EUR ' + (cents / 100).toFixed(2);
`;
export const testFile = (...tests) => `const assert = require('node:assert/strict');
const { test } = require('node:test');
const { cents, label } = require('../price');
${tests.map(([name, body]) => `test('${name}', () => {\n  ${body};\n});`).join('\n')}
`;
export const whole = ['whole euros', 'assert.equal(cents(2), 200)'];
export const rounds = ['rounds', 'assert.equal(cents(19.99), 1999)'];
export const manifest = (scripts = { test: 'node --test' }, rest = {}) =>
  JSON.stringify({ scripts, ...rest });

export const makeShop = (files = {}) =>
  makeRepo({
    'package.json': manifest(),
    'price.js': price('floor'),
    'test/cents.test.js': testFile(whole),
    'test/label.test.js': testFile(['label', "assert.equal(label(250), 'EUR 2.50')"]),
    ...files,
  });

export const newTest = { 'test/cents.test.js': testFile(whole, rounds) };
export const trueFix = { ...newTest, 'price.js': price('round') };
export const breaking = { 'price.js': price('floor').replace('EUR ', 'EUR') };
