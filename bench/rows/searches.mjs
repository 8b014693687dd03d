import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { figure } from '../support/table.mjs';
import { captured, commitAll, newFolder, twin } from '../support/workspace.mjs';

const HEADER = "const { test } = require('node:test');\nconst assert = require('node:assert');\n";

export async function order() {
  const cwd = newFolder('order');
  const tests = Array.from(
    { length: 1000 },
    (_, at) => `test('t${at}', () => { ${at === 617 ? 'globalThis.rate = 2;' : ''} });\n`,
  );
  writeFileSync(
    join(cwd, 'all.test.js'),
    `${HEADER}${tests.join('')}test('victim', () => assert.equal(globalThis.rate ?? 1, 1));\n`,
  );
  await commitAll(cwd);
  const trials = await trialsOf(cwd, [], ({ key }) => key === 't617');
  const runs = trials.reduce((sum, trial) => sum + trial.runs, 0);
  figure('Bisect, one polluter among 1,000 tests: runs', runs, '', 15);
}

export async function commits() {
  const cwd = newFolder('commits');
  for (let at = 0; at <= 100; at++) {
    writeFileSync(join(cwd, 'rate.js'), `module.exports = ${at < 63 ? 1 : 2}; // ${at}\n`);
    await commitAll(cwd);
  }
  writeFileSync(
    join(cwd, 'rate.test.js'),
    `${HEADER}test('rate', () => assert.equal(require('./rate'), 1));\n`,
  );
  await commitAll(cwd);
  const { stdout: culprit } = await execa('git', ['rev-parse', 'HEAD~38'], { cwd });
  const trials = await trialsOf(cwd, ['--since', 'HEAD~101'], ({ firstBad }) => firstBad === culprit);
  figure('Bisect, one bad commit among 100: trials', trials.length, '', 10);
}

async function trialsOf(cwd, options, isCause) {
  const capsule = await captured(['node', '--test'], { cwd });
  const { stdout } = await twin(['bisect', capsule, '--json', ...options], { cwd });
  const { minimal, trials, summary } = JSON.parse(stdout);
  if (minimal.length !== 1 || !isCause(minimal[0])) throw new Error(`Wrong cause: ${summary}`);
  return trials;
}
