import { execaSync } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareCapsules } from '../../../src/factors/compare.js';
import { setupFor, situationOf } from '../../../src/factors/index.js';
import { projectPath } from '../../../src/factors/project-path.js';
import { installedZone } from '../../../src/support/zone-names.js';
import { sampleCapsule } from '../../support/capsule.js';
import { scratch, writeFiles } from '../../support/twin.js';

test.each([
  ['Asia/Calcutta', 'Asia/Kolkata'],
  ['Europe/Kiev', 'Europe/Kyiv'],
  ['US/Eastern', 'America/New_York'],
])('%s is found as %s where a system has only that', (old, present) => {
  const zones = writeFiles(scratch(), { [present]: '' });
  expect(installedZone(old, zones)).toBe(present);
  expect(installedZone(old, writeFiles(zones, { [old]: '' }))).toBe(old);

  const enter = setupFor({ env: { TZ: old } }, '/', [])
    .enter.join('\n')
    .replace('/usr/share/zoneinfo', scratch());
  expect(execaSync('sh', ['-c', `${enter}; echo $TZ`], { env: { TZ: old } }).stdout).toBe(present);
});

test("a path's pattern keeps its shape and none of its words", async () => {
  const { command } = await projectPath.probe({ root: '/home/zoë/My Shop (2)/c++', cwd: '/', env: {} });
  expect(command).toEqual({ pathPattern: '/xxxx/xxé/xx xxxx (x)/x++' });
});

test("no path in a stranger's capsule leads out of twin's folder on the machine", () => {
  const piece = fc.constantFrom(
    '/',
    '..',
    '.',
    '\\',
    ' ',
    "'",
    '$(x)',
    'é',
    'xxxxxxxxxxxxxxxxxxxxxxx',
    '~',
    'C:',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const situation = situationOf(sampleCapsule({ command: { pathPattern: pieces.join('') } }));
      expect(setupFor(situation, '/', []).root).toMatch(/^\/tmp\/twin\/(?:p\/(?:.+\/)?)?repo$/);
    }),
    { seed: 16 },
  );
});

test('inspect compares each factor that both capsules know', () => {
  const [usual, odd] = [false, true].map((isOdd) =>
    sampleCapsule({
      origin: 'shell',
      os: {
        superuser: isOdd,
        openFiles: { soft: isOdd ? 256 : 65_536, hard: 65_536 },
        ...(isOdd && { cpus: 1 }),
      },
      command: {
        terminal: isOdd,
        terminalSize: { columns: 160, rows: 40 },
        pathPattern: isOdd ? '/x x' : '/x',
      },
      repo: { crlf: isOdd },
      privateFiles: isOdd ? [{ path: '~/.shoprc', encoding: 'utf8', content: 'shut' }] : [],
    }),
  );
  expect(compareCapsules(usual, odd).map(Object.values)).toEqual([
    ['file', '~/.shoprc', null, expect.stringMatching(/^sha256:/)],
    ['system', 'lineEnds', 'LF', 'CRLF'],
    ['system', 'openFiles', null, '256'],
    ['system', 'path', null, 'a space'],
    ['system', 'terminal', null, '160x40'],
    ['system', 'user', 'ordinary', 'root'],
  ]);
});
