import { expect, test } from 'vitest';
import { explained, managerOf, stageIsPromise, verifyFiles } from '../../support/node-projects.js';

test.for([
  ['pnpm', '10.20.0'],
  ['yarn', '1.22.22'],
  ['yarn', '4.16.0'],
  ['bun', '1.2.5'],
])('%s %s: a drifted package stays pinned until an override excludes it', async ([name, version]) => {
  const manager = managerOf(name, version);
  const staged = await stageIsPromise(manager, { locked: '2.1.0' });

  const admitting = await verifyFiles(staged, manager.override({ 'is-promise': '^2.1.0' }));
  expect(admitting.outcome, explained(admitting)).toBe('still-failing');
  const excluding = await verifyFiles(staged, manager.override({ 'is-promise': '2.1.0' }));
  expect(excluding.outcome, explained(excluding)).toBe('fixed');
});
