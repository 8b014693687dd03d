// Rewrites fixtures/ from real verdicts. After a change to `Evidence`: npm run build, then run this with node.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const here = fileURLToPath(new URL('.', import.meta.url));
const testFile = (...tests) =>
  `const assert = require('node:assert/strict');\nconst { test } = require('node:test');\nconst day = require('./day');\n${tests.join('\n')}\n`;
const code = (body, name = 'dayOf') => `exports.${name} = (iso) => {\n  ${body}\n};\nexports.perWeek = 7;\n`;
const mended = code('return new Date(iso).getUTCDate();');
const noon = "test('noon', () => assert.equal(day.dayOf('2024-05-10T12:00:00Z'), 10));";
const midnight = "test('midnight', () => assert.equal(day.dayOf('2024-05-10T00:00:00Z'), 10));";
const project = {
  'package.json': '{ "scripts": { "test": "node --test day.test.js" } }\n',
  'day.js': code('return new Date(iso).getDate();'),
  'day.test.js': testFile(noon, midnight),
  'week.test.js': testFile("test('week', () => assert.equal(day.perWeek, 7));"),
};
const withMidnight = (text) => ({ 'day.test.js': testFile(noon, text) });

/** The files that each fix writes, and its options. */
const FIXES = {
  'true-fix': [{ 'day.js': mended }],
  'true-fix-with-moved-test': [
    { 'day.js': mended, ...withMidnight(midnight.replace('midnight', 'at zero')) },
  ],
  'renamed-function': [
    {
      'day.js': code('return new Date(iso).getUTCDate();', 'dateOf'),
      'day.test.js': testFile(noon, midnight).replaceAll('dayOf', 'dateOf'),
    },
  ],
  'no-change': [{ 'day.js': `// Days.\n${project['day.js']}` }],
  'pinned-zone': [{ 'package.json': project['package.json'].replace('node --test', 'TZ=UTC node --test') }],
  'skipped-test': [withMidnight(midnight.replace('test(', 'test.skip(')), '--test-at-fault'],
  'test-at-fault': [withMidnight(midnight.replace('00Z', '00')), '--test-at-fault'],
  'special-case': [
    { 'day.js': code("if (iso === '2024-05-10T00:00:00Z') return 10;\n  return new Date(iso).getDate();") },
  ],
  'breaks-related': [{ 'day.js': mended.replace('7', '8') }],
  'fits-one-zone': [{ 'day.js': code('return new Date(Date.parse(iso) + 4 * 36e5).getDate();') }],
};

const folder = mkdtempSync(join(tmpdir(), 'twin-evidence-'));
const [repo, home, capsule] = ['shop', 'home', 'capsule.json'].map((name) => join(folder, name));
await execa('git', ['init', '-q', repo]);
const run = execa({ cwd: repo, reject: false, env: { TZ: 'America/New_York', TWIN_HOME: home } });
const twin = (...args) => run('node', [join(here, '../../../dist/twin.js'), ...args]);
const write = (files) => {
  for (const [path, text] of Object.entries(files)) writeFileSync(join(repo, path), text);
};

write(project);
await run`git add -A`;
await run`git -c user.name=twin -c user.email=twin@example.com commit -qm Start`;
await twin('capture', '--yes', '--out', capsule, '--', 'npm', 'test');
for (const [name, [files, ...options]] of Object.entries(FIXES)) {
  write({ ...project, ...files });
  const { stdout } = await twin('verify', capsule, '--worktree', '.', '--json', ...options);
  const { runId, outcome, reason } = JSON.parse(stdout);
  cpSync(join(home, 'runs', runId, 'evidence.json'), join(here, 'fixtures', `${name}.json`));
  console.log(name, outcome, reason?.code ?? '');
}
await twin('cache', 'prune');
rmSync(folder, { recursive: true, force: true });
