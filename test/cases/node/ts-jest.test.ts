import { execa } from 'execa';
import { expect, test } from 'vitest';
import { captureIn, reportOf } from '../../support/bug.js';
import { makeRepo, patchFor } from '../../support/twin.js';

const rate = (value, name = 'Tax') => `export const enum Rate { ${name} = ${value} }\n`;

test("ts-jest's cache serves a fix, but for the files that depend on it from afar", async () => {
  const cwd = await makeRepo({
    '.gitignore': 'node_modules\npackage-lock.json\n',
    'package.json': JSON.stringify({
      scripts: { test: 'jest' },
      jest: { preset: 'ts-jest' },
      devDependencies: { jest: '29.7.0', 'ts-jest': '29.2.5', typescript: '5.6.3', '@types/jest': '29.5.14' },
    }),
    'tsconfig.json': JSON.stringify({ compilerOptions: { strict: true, esModuleInterop: true } }),
    'rate.ts': rate(16),
    'money.ts': "export * from './rate';\n",
    // The value is compiled into this file, whose key knows nothing of rate.ts.
    'the-cart.ts': "import { Rate } from './money';\nexport const gross = (net: number) => net + Rate.Tax;\n",
    'cart.test.ts':
      "import { gross } from './the-cart';\ntest('adds', () => expect(gross(100)).toBe(119));\n",
  });
  await execa('npm', ['install', '--no-audit'], { cwd });
  const capsule = await captureIn(cwd, { argv: ['npm', 'test'], env: { TZ: 'UTC' } });
  const verify = async (text) => {
    const patch = await patchFor(cwd, { 'rate.ts': text });
    return (await reportOf(['verify', capsule, '--patch', patch, '--attempts', '1'], { cwd })).outcome;
  };
  expect(await verify(rate(19))).toBe('fixed');
  expect(await verify(rate(16, 'Renamed'))).toBe('different-failure');
});
