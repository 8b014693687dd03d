import { execa } from 'execa';
import { expect, test } from 'vitest';
import { captureIn, reportOf } from '../../support/bug.js';
import { makeRepo, patchFor } from '../../support/twin.js';

const rate = (value, name = 'Tax') => `export const enum Rate { ${name} = ${value} }\n`;

async function stageCart(settings, ...options) {
  const cwd = await makeRepo({
    '.gitignore': 'node_modules\npackage-lock.json\n',
    'package.json': JSON.stringify({
      scripts: { test: 'jest' },
      jest: { preset: 'ts-jest' },
      devDependencies: { jest: '29.7.0', 'ts-jest': '29.2.5', typescript: '5.6.3', '@types/jest': '29.5.14' },
    }),
    'tsconfig.json': JSON.stringify({
      compilerOptions: { strict: true, esModuleInterop: true, ...settings },
    }),
    'rate.ts': rate(16),
    'law.ts': "export * from './rate';\n",
    'taxes.ts': "export * from './law';\n",
    'money.ts': "export * from './taxes';\n",
    // The value is compiled into this file, whose key knows nothing of rate.ts.
    'the-cart.ts': "import { Rate } from './money';\nexport const gross = (net: number) => net + Rate.Tax;\n",
    'cart.test.ts':
      "import { gross } from './the-cart';\ntest('adds', () => expect(gross(100)).toBe(119));\n",
  });
  await execa('npm', ['install', '--no-audit'], { cwd });
  const capsule = await captureIn(cwd, { argv: ['npm', 'test'], env: { TZ: 'UTC' } });
  return async (edits) =>
    reportOf(['verify', capsule, '--patch', await patchFor(cwd, edits), ...options], { cwd });
}

test("ts-jest's cache serves a fix, but for the files that depend on it from afar", async () => {
  const verify = await stageCart({}, '--attempts', '1');
  expect((await verify({ 'rate.ts': rate(19) })).outcome).toBe('fixed');
  expect((await verify({ 'rate.ts': rate(16, 'Renamed') })).outcome).toBe('different-failure');
});

test('where imports are mapped it serves the repeats, and a stale entry changes no verdict', async () => {
  const verify = await stageCart({ baseUrl: '.', paths: { tax: ['rate'] } });
  const judged = async (edits) => {
    const { outcome, notes } = await verify(edits);
    return [outcome, notes.some((note) => note.includes('made again without them'))];
  };
  expect(await judged({ 'the-cart.ts': 'export const gross = (net: number) => net * 1.19;\n' })).toEqual([
    'fixed',
    false,
  ]);
  expect(await judged({ 'rate.ts': rate(19) })).toEqual(['fixed', true]);
  expect(await judged({ 'rate.ts': rate(16, 'Renamed') })).toEqual(['different-failure', true]);
});
