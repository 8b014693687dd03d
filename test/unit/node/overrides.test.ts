import { expect, test } from 'vitest';
import { readOverrides } from '../../../src/ecosystems/node/overrides.js';
import { overridden } from '../../../src/ecosystems/node/requests.js';

const all = { leaf: '1.0.0' };
const FORMS = {
  overrides: [{ overrides: all }],
  nested: [{ overrides: { parent: all } }],
  resolutions: [{ resolutions: all }],
  path: [{ resolutions: { 'parent/leaf': '1.0.0' } }],
  glob: [{ resolutions: { '**/leaf': '1.0.0' } }],
  pnpm: [{ pnpm: { overrides: { 'parent@2>leaf@>=1': '1.0.0' } } }],
  settings: [{}, { overrides: all }],
  shadowed: [{ pnpm: { overrides: { other: '1.0.0' } } }, { overrides: all }],
  elsewhere: [{ overrides: { other: all }, resolutions: { 'other/leaf': '1.0.0' } }],
};

test.for([
  ['npm', '8.1.0', []],
  ['npm', '10.9.2', ['overrides', 'nested']],
  ['pnpm', '8.15.9', ['resolutions', 'pnpm']],
  ['pnpm', '10.20.0', ['resolutions', 'pnpm', 'settings']],
  ['pnpm', '11.29.1', ['settings', 'shadowed']],
  ['yarn', '1.22.22', ['resolutions', 'path', 'glob']],
  ['berry', '4.16.0', ['resolutions', 'path']],
  ['bun', '1.3.14', ['overrides', 'resolutions', 'glob']],
  ['bun', '1.4.0', ['overrides', 'nested', 'resolutions', 'path', 'glob']],
])('%s %s obeys %j', ([managerKind, version, obeyed]) => {
  const chain = [{ name: 'parent', version: '2.0.0' }];
  const applied = Object.entries(FORMS).filter(
    ([, [root, settings = {}]]) =>
      overridden(readOverrides(managerKind, version, root, settings), chain, 'leaf', '^1.0.0') === '1.0.0',
  );
  expect(applied.map(([form]) => form)).toEqual(obeyed);
});

test("Yarn 1 does not override the root's own dependency", () => {
  expect(overridden(readOverrides('yarn', '1.22.22', { resolutions: all }, {}), [], 'leaf', '^1.0.0')).toBe(
    '^1.0.0',
  );
});
