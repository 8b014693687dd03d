import { expect, test } from 'vitest';
import { withChecks } from '../../../src/source/fix/split.js';
import { failed } from '../failure/recorded.js';
import { cargo, go, jest, maven, pytest } from './projects.js';
import { edit, factsOf, fixOf } from './support.js';

const script = {
  run: failed('AssertionError [ERR_ASSERTION]: 116 == 119\n    at Object.<anonymous> (/work/repro.js:4:8)\n'),
  command: 'node repro.js',
  files: {
    'repro.js':
      "const assert = require('assert');\nconst RATE = 16;\nconst tax = (net) => net + RATE;\nassert.equal(tax(100), 119);\n",
  },
};
const wrapped = {
  ...jest,
  command: 'make check',
  files: {
    ...jest.files,
    Makefile: 'check:\n\tsh ci.sh\n\nship:\n\tsh ship.sh\n',
    'ci.sh': 'npm test\n',
    'ship.sh': 'echo\n',
  },
};
const doctest = {
  ...pytest,
  files: {
    ...pytest.files,
    'lib.py': 'def tax(net):\n    """Adds it.\n\n    >>> tax(100)\n    119\n    """\n    return net + 16\n',
  },
};

test.each([
  ['code', jest, 'src/lib.js', '16', '19'],
  ['checks', jest, 'test/cart.test.js', '119', '116'],
  ['checks', jest, 'test/__snapshots__/cart.test.js.snap', '', 'x'],
  ['settings', jest, 'package.json', '"jest"', '"TZ=UTC jest"'],
  ['settings', jest, 'package.json', '"scripts":{', '"scripts":{"pretest":"node rewrite.js",'],
  ['settings', jest, 'package.json', '{', '{"jest":{"setupFiles":["./pin.js"]},'],
  ['code', jest, 'package.json', '"tsc"', '"tsc -b"'],
  ['code', jest, 'package.json', '"1"', '"2"'],
  ['settings', jest, 'jest.config.js', '', 'x'],
  ['settings', jest, '.env', '', 'TZ=UTC\n'],
  ['code', jest, 'src/latest.js', '', 'x'],
  ['code', jest, 'lib/test.js', '', 'x'],
  ['code', jest, 'src/fixtures/load.js', '', 'x'],
  ['settings', wrapped, 'Makefile', 'sh ci', 'TZ=UTC sh ci'],
  ['settings', wrapped, 'ci.sh', 'npm', 'TZ=UTC npm'],
  ['code', wrapped, 'ship.sh', 'echo', 'true'],
  ['settings', pytest, 'conftest.py', '', 'x'],
  ['settings', pytest, 'pyproject.toml', '-q', '-k other'],
  ['code', pytest, 'pyproject.toml', 'shop', 'store'],
  ['code', pytest, 'lib.py', '    return', '    assertions = []\n    return'],
  ['checks', doctest, 'lib.py', '119', '116'],
  ['code', doctest, 'lib.py', 'Adds it', 'Adds the tax'],
  ['checks', go, 'cart/testdata/total.txt', '', 'x'],
  ['checks', cargo, 'src/lib.rs', '119', '116'],
  ['code', cargo, 'src/lib.rs', '16', '19'],
  ['settings', maven, 'pom.xml', '<properties>', '<properties><argLine>-Duser.timezone=UTC</argLine>'],
  ['code', maven, 'pom.xml', '>1<', '>2<'],
  ['code', script, 'repro.js', '16', '19'],
  ['checks', script, 'repro.js', '119', '116'],
])('%s: case %#', async (kind, project, path, from, to) => {
  const { code, checks, settings } = await factsOf(project, edit(project, path, from, to));
  const only = (...kinds) => (kinds.includes(kind) ? [path] : []);
  expect({ code, checks, settings }).toEqual({
    code: only('code'),
    checks: only('checks', 'settings'),
    settings: only('settings'),
  });
});

test('where the command runs no test, all is code', async () => {
  const build = { ...jest, run: 'tsc', command: 'npm run build' };
  const changes = {
    ...edit(build, 'test/cart.test.js', '119', '116'),
    ...edit(build, 'package.json', '"tsc"', '"tsc -b"'),
  };
  expect((await factsOf(build, changes)).checks).toEqual([]);
});

test.each([
  [cargo, 'src/lib.rs'],
  [doctest, 'lib.py'],
  [script, 'repro.js'],
])('a file with both keeps its new code under its old checks: case %#', async (project, path) => {
  const fix = await fixOf(project, { [path]: project.files[path].replace('16', '17').replace('119', '120') });
  const original = await (await withChecks(fix, fix.after, fix.before)).read(path);
  const swapped = await (await withChecks(fix, fix.before, fix.after)).read(path);
  expect([
    original.match(/\b(?:1[67]|119|120)\b/g).sort(),
    swapped.match(/\b(?:1[67]|119|120)\b/g).sort(),
  ]).toEqual([
    ['119', '17'],
    ['120', '16'],
  ]);
});

test('the original checks have no new test, and a deleted one again', async () => {
  const fix = await fixOf(jest, { 'test/cart.test.js': null, 'test/new.test.js': 'x', 'src/new.js': 'y' });
  const { paths } = await withChecks(fix, fix.after, fix.before);
  expect(paths).toEqual(['package.json', 'src/lib.js', 'src/new.js', 'test/cart.test.js']);
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a byte-order mark', (text) => `\ufeff${text}`],
  ['no final newline', (text) => text.trimEnd()],
])('files saved with %s split as clean ones do', async (_, save) => {
  for (const [project, path, from, to] of [
    [cargo, 'src/lib.rs', '119', '116'],
    [doctest, 'lib.py', '119', '116'],
    [wrapped, 'ci.sh', 'npm', 'TZ=UTC npm'],
    [pytest, 'pyproject.toml', '-q', '-x'],
  ]) {
    const saved = {
      ...project,
      files: Object.fromEntries(Object.entries(project.files).map(([name, text]) => [name, save(text)])),
    };
    expect(await factsOf(saved, edit(saved, path, from, to))).toMatchObject({ code: [], checks: [path] });
  }
});
