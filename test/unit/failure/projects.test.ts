import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compareReadings, createCondenser, readRun } from '../../../src/failure/index.js';

// Each file holds a small project's failing run, and real runs of its variants. The labels are model-labelled.
const folder = new URL('./fixtures/projects/', import.meta.url);
const projectIn = (file) => JSON.parse(readFileSync(new URL(file, folder), 'utf8'));

const ANSWERS = {
  same: 'same-failure',
  different: 'different-failure',
  hollow: 'hollow-pass',
  fixed: 'passed',
};

describe.each(readdirSync(folder))('%s', (file) => {
  const { failing, variants } = projectIn(file);
  test.each(variants)('$name is $label', ({ label, ...run }) => {
    const [before, after] = [readRun(failing), readRun(run)];
    expect(compareReadings(before, after).result).toBe(ANSWERS[label]);
  });
});

test.each(['turbo', 'run-p', 'go-json'])('the failures of %s outlast a long output', (name) => {
  const { failing } = projectIn(`${name}.json`);
  const condenser = createCondenser();
  condenser.write(failing.output + 'compiled one more page\n'.repeat(1000));
  const { excerpt } = condenser.end();
  expect(readRun({ ...failing, output: excerpt }).failures).toEqual(readRun(failing).failures);
});

test.each(['core: ', '[@acme/core]: ', 'tests-1  | '])('a report is read behind the label "%s"', (label) => {
  const { failing } = projectIn('mocha-bail.json');
  const output = failing.output.replace(/^/gm, label);
  expect(readRun({ ...failing, output }).signature).toBe(readRun(failing).signature);
});
