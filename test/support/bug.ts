import { join } from 'node:path';
import { expect } from 'vitest';
import { makeRepo, scratch, twin } from './twin.js';

// A time-zone bug with no dependencies, so that a verdict on it takes a moment.
export const dayOf = (getter) => `exports.dayOf = (iso) => new Date(iso).${getter}();\n`;
export const buggy = dayOf('getDate');
export const mended = dayOf('getUTCDate');
export const testOf = (name, body) => `test(${JSON.stringify(name)}, () => {\n  ${body}\n});\n`;
export const testHeader = `const assert = require('node:assert/strict');
const { test } = require('node:test');
const { dayOf } = require('./day');

`;
export const passingTest = testOf('noon', "assert.equal(dayOf('2024-05-10T12:00:00Z'), 10);");
export const failingTest = testOf('midnight', "assert.equal(dayOf('2024-05-10T00:00:00Z'), 10);");

export const makeBugRepo = (files = {}) =>
  makeRepo({
    'day.js': buggy,
    'day.test.js': testHeader + passingTest + failingTest,
    'README.md': 'Days of the month.\n',
    ...files,
  });

export async function captureIn(cwd, { argv = ['node', '--test'], env = {}, options = [] } = {}) {
  const out = join(scratch(), 'capsule.json');
  const captured = await twin(['capture', '--yes', '--out', out, ...options, '--', ...argv], {
    cwd,
    env: { TZ: 'America/New_York', ...env },
  });
  expect(captured.exitCode, captured.stderr).toBe(0);
  return out;
}

/** Runs a command with `--json`, and gives its report with the exit code beside it. */
export async function reportOf(args, options) {
  const { stdout, stderr, exitCode } = await twin([...args, '--json'], options);
  expect(stdout, stderr).toMatch(/^\{/);
  return { ...JSON.parse(stdout), exitCode };
}
