import { expect, test } from 'vitest';
import { compareCapsules } from '../../../src/factors/compare.js';
import { formatCapsuleDifferences } from '../../../src/report/capsule-differences.js';
import { formatCapsuleSummary } from '../../../src/report/capsule-summary.js';
import { recorded, sampleCapsule } from '../../support/capsule.js';

const compare = (a, b) => compareCapsules(sampleCapsule(a), sampleCapsule(b));

test('names each fact that differs, by category', () => {
  const differences = compare(
    { resolved: { node: { ms: ['2.1.3', '2.0.0'], constructor: ['1.0.0'] } } },
    {
      createdAt: '2026-03-31T09:00:00Z',
      env: recorded({ NODE_ENV: 'production' }),
      locale: { timeZone: 'Europe/Oslo', locale: 'nb-NO' },
      runtimes: { node: '22.1.0' },
      tools: { npm: '10.0.0' },
      resolved: { node: { ms: ['2.1.3'] } },
      repo: { commit: 'b'.repeat(40) },
      os: { arch: 'arm64', cpus: 4 },
    },
  );
  expect(differences.map(Object.values)).toEqual([
    ['env', 'NODE_ENV', null, 'production'],
    ['timezone', 'timeZone', 'UTC', 'Europe/Oslo'],
    ['locale', 'locale', 'en-US', 'nb-NO'],
    ['runtime', 'node', '20.20.2', '22.1.0'],
    ['tool', 'npm', null, '10.0.0'],
    ['package', 'constructor', '1.0.0', null],
    ['package', 'ms', '2.0.0, 2.1.3', '2.1.3'],
    ['source', 'commit', 'a'.repeat(40), 'b'.repeat(40)],
    ['clock', 'date', '2026-03-14', '2026-03-31'],
    ['system', 'arch', 'x64', 'arm64'],
  ]);
  expect(formatCapsuleDifferences(differences)).toMatch(
    /^10 differences\n\nenv\n {2}NODE_ENV +\(none\) → production\n/,
  );
});

test('an old zone name equals the new one, and an absent variable an unlisted one', () => {
  const old = { env: { ...recorded({ TZ: 'Asia/Calcutta' }), CI: { state: 'absent' } } };
  expect(compare(old, { env: recorded({ TZ: 'Asia/Kolkata' }) })).toEqual([]);
});

test('private values differ only when both hashes say so', () => {
  const hashed = (hash) => ({ env: { URL: { state: 'set', hash } } });
  expect(compare(hashed('aa'), hashed('aa'))).toEqual([]);
  expect(compare(hashed('aa'), hashed(undefined))).toEqual([]);
  expect(compare({ env: recorded({ URL: 'x' }) }, hashed('aa'))).toEqual([]);
  expect(compare(hashed('aa'), hashed('bb'))).toMatchObject([{ category: 'env', key: 'URL' }]);
});

test("a stranger's text cannot drive the terminal or pose as a section", () => {
  const summary = formatCapsuleSummary(sampleCapsule({ env: recorded({ TERM: '\x1b[2Jx\nRedaction' }) }));
  expect(summary).toContain('TERM=x Redaction');
  expect(summary.match(/^\S.*/gm)).toEqual([
    'Command',
    'System',
    'Toolchain',
    'Repository',
    'Environment',
    'Redaction',
  ]);
});
