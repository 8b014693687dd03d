import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { captureIn, dayOf, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { npmRegistry, tarballOf } from '../../support/npm-registry.js';
import { makeRepo, scratch, twin, writeFiles } from '../../support/twin.js';

const json = JSON.stringify;
const release = (getter) => ({ files: { 'index.js': dayOf(getter) } });
const REPRODUCTION = `const assert = require('node:assert/strict');
assert.equal(require('@acme/days').dayOf('2024-05-10T00:00:00Z'), 10);
assert.equal(require('@acme/calendar').dayOf('2024-05-10T00:00:00Z'), 10);
`;
// It also shows that nothing private came along.
const BUILD = `const fs = require('node:fs');
for (const file of ['.env', 'ignored.txt']) if (fs.existsSync(file)) throw new Error(file + ' is here');
if (fs.existsSync('.npmrc') && /_authToken/.test(fs.readFileSync('.npmrc'))) throw new Error('a token is here');
fs.cpSync('src', 'dist', { recursive: true });
`;
const libraryWith = (getter) => ({
  'package.json': json({
    name: '@acme/days',
    version: '2.0.1',
    main: 'dist/index.js',
    files: ['dist'],
    scripts: { build: 'node build.js' },
  }),
  'build.js': BUILD,
  'src/index.js': dayOf(getter),
  '.gitignore': 'dist\nignored.txt\n',
});
const leftovers = {
  '.env': 'KEY=1\n',
  'ignored.txt': '',
  '.npmrc': `//registry.example.com/:_authToken=${'x'.repeat(20)}\n`,
};

/** A folder without git. It uses `days` itself, and an older copy through `calendar`. */
async function reporterWith(version, url) {
  const folder = writeFiles(scratch(), {
    'package.json': json({ dependencies: { '@acme/days': version, '@acme/calendar': '1.0.0' } }),
    'repro.js': REPRODUCTION,
  });
  const env = { 'npm_config_@acme:registry': url, npm_config_cache: scratch() };
  await execa('npm', ['install', '--no-audit', '--no-fund'], { cwd: folder, env });
  return captureIn(folder, { argv: ['node', 'repro.js'], options: ['--bundle'] });
}

test('a fixed npm library is built on a machine, and replaces every copy in a bundle', async () => {
  const { url } = await npmRegistry({
    '@acme/days@1.5.0': release('getDate'),
    '@acme/days@2.0.0': release('getDate'),
    '@acme/calendar@1.0.0': {
      dependencies: { '@acme/days': '^1.0.0' },
      files: { 'index.js': "module.exports = require('@acme/days');" },
    },
  });
  const capsule = await reporterWith('2.0.0', url);
  const options = { cwd: scratch(), env: { 'npm_config_@acme:registry': url } };
  const args = (fix) => ['verify', capsule, '--attempts', '1', '--package', fix];
  const outcomeWith = async (path) => {
    const report = await reportOf(args(`@acme/days=${path}`), options);
    return report.outcome === 'inconclusive' ? json(report, null, 1) : report.outcome;
  };

  const monorepo = await makeRepo({ 'package.json': json({ private: true, workspaces: ['packages/*'] }) });
  const inMonorepo = writeFiles(join(monorepo, 'packages/days'), {
    ...libraryWith('getUTCDate'),
    ...leftovers,
  });
  expect(await outcomeWith(inMonorepo)).toBe('fixed');
  expect(existsSync(join(inMonorepo, 'dist'))).toBe(false);

  const withoutGit = writeFiles(scratch(), { ...libraryWith('getDate'), ...leftovers });
  expect(await outcomeWith(withoutGit)).toBe('still-failing');

  const tarball = join(scratch(), 'days-2.0.1.tgz');
  const manifest = json({ name: '@acme/days', version: '2.0.1' });
  writeFileSync(tarball, tarballOf({ 'package.json': manifest, 'index.js': dayOf('getUTCDate') }));
  expect(await outcomeWith(tarball)).toBe('fixed');

  const exiting = `if (!process.env.DAYS) process.exit(0);\n${dayOf('getDate')}`;
  writeFileSync(tarball, tarballOf({ 'package.json': manifest, 'index.js': exiting }));
  expect(await outcomeWith(tarball)).toContain('"code": "exit-overridden"');

  const stranger = writeFiles(scratch(), {
    'package.json': json({ name: '@acme/weeks' }),
    'empty.tgz': 'text',
  });
  for (const [fix, message] of [
    [`@acme/days=${stranger}`, 'is named "@acme/weeks", not @acme/days'],
    [`@acme/calendar=${tarball}`, 'is named "@acme/days", not @acme/calendar'],
    [`@acme/weeks=${stranger}`, 'the reporter has no installed node package named @acme/weeks'],
    [`@acme/days=${stranger}/empty.tgz`, 'cannot be read as a tarball'],
  ]) {
    const { stderr, exitCode } = await twin(args(fix), options);
    expect({ stderr, exitCode }).toEqual({ stderr: expect.stringContaining(message), exitCode: 2 });
  }
});

test('a token in an uncommitted .npmrc stays out of a worktree fix', async () => {
  const repo = await makeBugRepo();
  const capsule = await captureIn(repo);
  writeFiles(repo, { 'day.js': mended, '.npmrc': `fund=false\n${leftovers['.npmrc']}` });
  const also = 'test ! -e .npmrc || test "$(cat .npmrc)" = fund=false';
  const report = await reportOf(['verify', capsule, '--attempts', '1', '--worktree', '.', '--also', also], {
    cwd: repo,
  });
  expect(report).toMatchObject({ outcome: 'fixed', regressions: [] });
});

test("bisect on a bundle names the library's first bad release, with one capsule or two", async () => {
  const { url } = await npmRegistry({
    '@acme/days@1.0.0': release('getUTCDate'),
    '@acme/days@1.1.0': release('getUTCDate'),
    '@acme/days@1.2.0': { files: { 'index.js': 'exports.dayOf = () => 9;' } },
    '@acme/days@1.3.0': { files: { 'index.js': 'exports.dayOf = () => 9;' } },
    '@acme/calendar@1.0.0': release('getUTCDate'),
  });
  const [good, bad] = await Promise.all([reporterWith('1.0.0', url), reporterWith('1.3.0', url)]);
  const options = { cwd: scratch(), env: { 'npm_config_@acme:registry': url } };
  for (const more of [[], ['--good', good]]) {
    const report = await reportOf(['bisect', bad, ...more], options);
    expect(report.minimal, json([report.summary, report.trials], null, 1)).toMatchObject([
      { category: 'package', key: '@acme/days', lastGood: '1.1.0', firstBad: '1.2.0' },
    ]);
  }
});
