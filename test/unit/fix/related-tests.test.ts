import { expect, test } from 'vitest';
import { findRelatedTests } from '../../../src/source/fix/related-tests.js';
import { lineThatRuns, mainSelection } from '../../../src/source/fix/test-selection.js';
import { cargo, go, jest, maven, pytest } from './projects.js';
import { edit, fixOf } from './support.js';

const more = (project, files, command = project.command) => ({
  ...project,
  command,
  files: { ...project.files, ...files },
});
const shop = more(jest, {
  'src/bill.js': "require('./lib');",
  'src/menu.js': '',
  'test/bill.test.js': "require('../src/bill');",
  'test/menu.test.js': "require('../src/menu');",
});
const python = more(pytest, {
  'tests/test_bill.py': 'from lib import tax',
  'tests/test_menu.py': 'import menu',
});
const packages = more(go, {
  'bill/bill.go': 'import "shop/cart"',
  'bill/bill_test.go': 'package bill',
  'menu/menu_test.go': 'package menu',
});
const java = more(maven, {
  'src/test/java/shop/BillTest.java': 'Cart cart;',
  'src/test/java/shop/MenuTest.java': '',
});
const MEND = {
  jest: 'src/lib.js',
  pytest: 'lib.py',
  'go-test': 'cart/cart.go',
  cargo: 'src/lib.rs',
  maven: 'src/main/java/shop/Cart.java',
};

test.each([
  ['npm test', shop, null],
  ['npm test -- --bail', shop, null],
  ['npm test -- test/cart.test.js', shop, 'jest --passWithNoTests --verbose test/bill.test.js'],
  [
    'npx jest --config jest.json -t tax',
    shop,
    'npx jest --config jest.json --passWithNoTests --verbose test/bill.test.js test/cart.test.js',
  ],
  ['python -m pytest -x', python, null],
  [
    'python -m pytest -x test_cart.py',
    python,
    'python -m pytest --continue-on-collection-errors -rapfE tests/test_bill.py',
  ],
  [
    'pytest test_cart.py::TestCart',
    python,
    'pytest --continue-on-collection-errors -rapfE test_cart.py tests/test_bill.py',
  ],
  ['go test ./...', packages, null],
  ['go test -race ./cart', packages, 'go test -race -v ./bill'],
  ['cargo test', cargo, null],
  ['cargo test tax -- --nocapture', cargo, 'cargo test --workspace --no-fail-fast -- --nocapture'],
  ['mvn test', java, null],
  [
    'mvn test -Dtest=CartTest',
    java,
    'mvn test -Dtest=BillTest,CartTest -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false --fail-at-end',
  ],
])('beside %s', async (command, project, line) => {
  const fix = await fixOf({ ...project, command }, edit(project, MEND[project.run], '16', '19'));
  const related = await findRelatedTests(fix);
  const lastCommand =
    related &&
    lineThatRuns(fix, mainSelection(fix, fix.after), related.files).split(' && ').at(-1).replaceAll("'", '');
  expect(lastCommand).toBe(line);
});

test('a changed dependency reaches every test', async () => {
  const fix = await fixOf({ ...shop, command: 'npx jest cart' }, edit(shop, 'package.json', '"1"', '"2"'));
  expect((await findRelatedTests(fix)).files).toEqual(['test/bill.test.js', 'test/menu.test.js']);
});

test("related tests run after the script's build and with its variables, but without its linter", async () => {
  const project = more(shop, {
    'package.json': JSON.stringify({ scripts: { pretest: 'eslint . && tsc', test: 'A=1 jest cart' } }),
  });
  const fix = await fixOf(project, edit(project, 'src/lib.js', '16', '19'));
  const line = lineThatRuns(fix, mainSelection(fix, fix.after), ["test/it's $(odd).test.js"]);
  expect(line.split(' && ').filter((part) => !/^(?:cd|export) /.test(part))).toEqual([
    'tsc',
    `A=1 jest --passWithNoTests --verbose 'test/it'\\''s ..odd..test.js'`,
  ]);
});

test('behind a wrapper that twin cannot take apart, it says that it cannot tell', async () => {
  const project = more(shop, { 'ci.sh': 'npx jest cart | tee log\n' }, 'sh ci.sh');
  expect(await findRelatedTests(await fixOf(project, edit(project, 'src/lib.js', '16', '19')))).toEqual({
    files: [],
  });
});
