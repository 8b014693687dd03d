import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { explained, managerOf, stageIsPromise, verifyFiles } from '../../support/node-projects.js';

const WORKING = { 'is-promise': '2.1.0' };
const expectOutcome = (report, outcome) => expect(report.outcome, explained(report)).toBe(outcome);

test.for([
  ['npm', '12.0.2', {}],
  ['pnpm', '8.15.9', {}],
  ['pnpm', '11.29.1', {}],
  ['pnpm', '12.31.0', {}],
  ['yarn', '3.8.7', {}],
  ['yarn', '4.16.0', { '.yarnrc.yml': 'nodeLinker: node-modules\n' }],
  ['bun', '1.5.0', {}],
])("%s %s %j: only this manager's override releases a drifted package", async ([name, version, files]) => {
  const manager = managerOf(name, version);
  const staged = await stageIsPromise(manager, { locked: '2.1.0', files });
  const ignored = name === 'pnpm' ? { overrides: WORKING } : { pnpm: { overrides: WORKING } };
  expectOutcome(await verifyFiles(staged, { 'package.json': ignored }), 'still-failing');
  expectOutcome(await verifyFiles(staged, manager.override(WORKING)), 'fixed');
});

test.for([
  ['pnpm', '10.20.0'],
  ['yarn', '1.22.22'],
  ['yarn', '4.16.0'],
])(
  '%s %s with no lockfile: the newest version does not stand in for the captured one',
  async ([name, version]) => {
    const manager = managerOf(name, version);
    const staged = await stageIsPromise(manager, { locked: null });
    expectOutcome(await verifyFiles(staged, manager.override({ 'is-promise': '>=2.2.1 <3' })), 'fixed');
  },
);

test("Yarn's pinned lockfile is put back once for source fixes, and again for a fix that changes it", async () => {
  const staged = await stageIsPromise(managerOf('yarn', '4.16.0'), { locked: '2.1.0' });
  const restoresFor = async (path, comment) => {
    const text = `${readFileSync(join(staged.repo, path), 'utf8')}${comment}\n`;
    const report = await verifyFiles(staged, { [path]: text }, '--attempts', '1');
    expectOutcome(report, 'still-failing');
    return report.steps.filter(({ id, cached }) => id === 'node-restore-lockfile' && !cached).length;
  };
  await restoresFor('check.js', '// first');
  expect(await restoresFor('check.js', '// second')).toBe(0);
  expect(await restoresFor('yarn.lock', '# edited')).toBe(1);
});
