import { join } from 'node:path';
import { makeRepo, patchFor, scratch, twin } from './twin.js';

const day = (getter) => `exports.day = (time) => new Date(time).${getter}();\n`;

export const zoneBug = {
  command: ['node', '--test'],
  zone: 'America/New_York',
  trueFix: { 'day.js': day('getUTCDate') },
  wrongFix: { 'day.js': `// The day of the month.\n${day('getDate')}` },
};

/** A project with nothing to install, whose test fails west of Greenwich. */
export async function zoneBugProject() {
  const repo = await makeRepo({
    'day.js': day('getDate'),
    'day.test.js': `const assert = require('node:assert');
require('node:test')('midnight starts the day', () => assert.strictEqual(require('./day.js').day('2024-03-02'), 2));\n`,
  });
  return {
    repo,
    truePatch: await patchFor(repo, zoneBug.trueFix),
    wrongPatch: await patchFor(repo, zoneBug.wrongFix),
  };
}

export async function captureZoneBug(repo) {
  const capsule = join(scratch(), 'capsule.json');
  await twin(['capture', '-y', '-o', capsule, '--', ...zoneBug.command], {
    cwd: repo,
    env: { TZ: zoneBug.zone },
    reject: true,
  });
  return capsule;
}
