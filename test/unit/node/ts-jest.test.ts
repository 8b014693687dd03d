import { expect, test } from 'vitest';
import { dependentsOf } from '../../../src/ecosystems/node/ts-jest.js';
import { treeOf } from './planning.js';

const files = {
  'package.json': { name: 'shop' },
  'src/money/rate.ts': 'export const enum Rate { Tax = 19 }',
  'src/money/index.ts': "export * from './rate.js';",
  'src/money/half.ts': "import type { Rate } from '.';",
  'src/cart.ts': "import { Rate } from './money';",
  'src/label.ts': 'export const label = 1;',
  'test/cart.test.ts': "import { total } from '../src/cart';",
};
const staleAfter = async (path, more = {}) =>
  (await dependentsOf([path], [treeOf({ ...files, ...more })]))?.sort();

test('an edit outdates all that imports its file, however indirectly, and nothing else', async () => {
  expect(await staleAfter('src/money/rate.ts')).toEqual(
    Object.keys(files)
      .filter((path) => !/label|package/.test(path))
      .sort(),
  );
  expect(await staleAfter('src/label.ts')).toEqual(['src/label.ts']);
});

test.for([
  ['a global declaration', { 'a.ts': "import './src/label';\ndeclare global { var a: 1 }" }],
  ['a script', { 'src/label.ts': 'const label = 1;' }],
  ["an import by the package's own name", { 'a.ts': "import 'shop/label';" }],
  ['a mapped import', { 'a.ts': "import '#text';" }],
])('everything is outdated by %s', async ([, more]) => {
  expect(await staleAfter('src/label.ts', more)).toBeUndefined();
});
