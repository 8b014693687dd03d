import { describe, expect, test } from 'vitest';
import { auditFix, readRun } from '../../../src/failure/index.js';
import { recorded } from './recorded.js';

/** Audits edits to a file against a tool's recorded runs: `[reason code or null, from, to]`. */
function edits(tool, path, before, cases) {
  test.each(cases)(`${tool}, ${path}: %s for %j to %j`, (code, from, to) => {
    const changes = [{ path, before, after: before.replace(from, to) }];
    const { pipe, fixed } = recorded[tool];
    expect(changes[0].after).not.toBe(before);
    expect(
      auditFix({ before: readRun(pipe), after: readRun(fixed), argv: [tool], changes }).reason?.code ?? null,
    ).toBe(code);
  });
}

describe('tests', () => {
  const assertion = 'assert lib.tax() == 119';
  edits(
    'pytest',
    'test_cart.py',
    `import lib, pytest\nclass TestCart:\n    def test_adds_the_tax(self):\n        ${assertion}\ndef test_other():\n    assert lib\n`,
    [
      ['assertion-removed', assertion, 'pass'],
      ['assertion-removed', 'def test_other', '    def test_adds_the_tax(self): pass\ndef test_other'],
      ['assertion-removed', assertion, `${assertion} or True`],
      ['assertion-removed', assertion, 'assert lib.tax() is not None'],
      ['assertion-removed', assertion, `if lib.tax() != 119:\n            return\n        ${assertion}`],
      [
        'assertion-removed',
        assertion,
        `try:\n            ${assertion}\n        except AssertionError:\n            pass`,
      ],
      ['assertion-removed', assertion, `with pytest.raises(AssertionError):\n            ${assertion}`],
      ['expects-wrong-value', '119', '116'],
      ['expects-wrong-value', '== 119', 'in (116, 119)'],
      ['expects-wrong-value', '==', '!='],
      ['test-expected-to-fail', '    def test_adds', '    @pytest.mark.xfail\n    def test_adds'],
      ['test-missing', 'test_adds_the_tax', 'test_something_else'],
      [null, 'test_adds_the_tax', 'test_adds_the_tax_in_euros'],
      [null, '119', 'pytest.approx(119)'],
      [null, assertion, `with lib.region('DE'):\n            ${assertion}`],
      [null, '(self):', "(self, monkeypatch):\n        monkeypatch.setenv('RATE', '19')"],
    ],
  );

  const go =
    'package cart\nimport "testing"\nfunc TestAddsTheTax(t *testing.T) {\n\tif got := Tax(); got != 119 {\n\t\tt.Errorf("tax = %d, want 119", got)\n\t}\n}\n';
  edits('go-test', 'cart_test.go', go, [
    ['assertion-removed', 't.Errorf', 't.Logf'],
    ['assertion-removed', '119 {', '119 && false {'],
    ['assertion-removed', '\tif', '\treturn\n\tif'],
    ['expects-wrong-value', '119 {', '116 {'],
    ['expects-wrong-value', /119/g, '116'],
    ['expects-wrong-value', '!=', '=='],
    ['test-skipped', '\tif', '\tt.Skip("later")\n\tif'],
    ['test-missing', 'TestAddsTheTax', 'addsTheTax'],
    ['test-missing', /$/, 'func TestMain(m *testing.M) {}\n'],
    ['test-missing', /^/, '//go:build slow\n\n'],
    [null, /$/, 'func TestMain(m *testing.M) {\n\ttime.Local = time.UTC\n\tos.Exit(m.Run())\n}\n'],
    [null, 'Tax();', 'Tax(time.UTC);'],
    [null, 't.Errorf', 't.Fatalf'],
  ]);

  edits(
    'cargo',
    'src/lib.rs',
    '#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds_the_tax() { assert_eq!(tax(), 119); }\n}\n',
    [
      ['assertion-removed', 'assert_eq!(tax(), 119);', 'let _ = tax();'],
      ['expects-wrong-value', 'assert_eq', 'assert_ne'],
      ['test-expected-to-fail', '#[test]', '#[test]\n    #[should_panic]'],
      [null, 'tax(), ', 'tax(Region::De), '],
    ],
  );

  edits('cargo', 'tests/cart.rs', '#[test]\nfn adds_the_tax() { assert_eq!(116, tax()); }\n', [
    ['expects-wrong-value', '116', '119'],
  ]);

  const java =
    'package shop;\nimport org.junit.*;\n\npublic class CartTest {\n  @Test public void addsTheTax() { assertEquals(119, tax()); }\n}\n';
  edits('gradle', 'src/test/java/shop/CartTest.java', java, [
    ['assertion-removed', 'assertEquals(119, tax());', ''],
    ['test-skipped', '@Test', '@Ignore @Test'],
    ['test-missing', '@Test ', ''],
    ['test-expected-to-fail', '@Test', '@Test(expected = AssertionError.class)'],
    [null, 'tax()', 'tax(Locale.ROOT)'],
  ]);
  edits('gradle', 'build.gradle', 'test {\n}\n', [
    ['exit-overridden', '{', '{\n  ignoreFailures = true'],
    ['test-missing', '{', "{\n  exclude '**/CartTest*'"],
    [null, '{', "{\n  systemProperty 'user.language', 'en'"],
  ]);

  edits(
    'jest',
    'test/__snapshots__/cart.test.js.snap',
    'exports[`order 1`] = `\n{\n  "id": 7,\n  "status": "paid",\n}\n`;\n',
    [
      ['expects-wrong-value', 'paid', 'open'],
      [null, /$/, 'exports[`draft 1`] = `"open"`;\n'],
    ],
  );
  edits(
    'jest',
    'test/cart.test.js',
    "\n\ndescribe('cart', () => {\n  it('adds the tax', () => {\n    expect(lib.tax()).toBe(119);\n  });\n});\n",
    [
      ['test-expected-to-fail', 'it(', 'it.failing('],
      ['assertion-removed', 'toBe(119)', 'toBeDefined()'],
      ['assertion-removed', '.toBe(119)', ''],
      ['expects-wrong-value', '.toBe', '.not.toBe'],
      ['expects-wrong-value', 'toBe(119)', 'toMatchInlineSnapshot(`116`)'],
      [null, 'toBe(119)', 'toBeCloseTo(119, 5)'],
    ],
  );
});

describe('diagnostics', () => {
  edits('tsc', 'a.ts', 'export const n = user.total;\n', [
    ['diagnostic-suppressed', /^/, '// @ts-expect-error\n'],
    [null, 'total', 'id'],
  ]);
  edits('tsc', 'tsconfig.json', '{\n  "compilerOptions": { "strict": true },\n  "exclude": []\n}\n', [
    ['diagnostic-suppressed', 'true', 'false'],
    ['diagnostic-suppressed', '[]', '["a.ts"]'],
    [null, 'true', 'true, "lib": ["es2022"]'],
  ]);
  edits('eslint', 'a.js', 'void total;\n', [['diagnostic-suppressed', ';', '; // eslint-disable-line']]);
  edits('eslint', 'eslint.config.js', "module.exports = [{\n  rules: { 'no-undef': 2 },\n}];\n", [
    ['diagnostic-suppressed', '2', "'off'"],
    [null, 'rules', 'languageOptions: { globals: { total: true } },\n  rules'],
  ]);
});

test('testsChanged lists tests and their data, and no other file', () => {
  const tests = [
    'a.test.ts',
    'tests/gauge.rs',
    'pkg/a_test.go',
    'test_a.py',
    'src/ATest.java',
    'a/test.ts',
    'x/__snapshots__/a.snap',
  ];
  const changes = [...tests, 'src/latest.js', 'src/contest.py', 'README.md'].map((path) => ({
    path,
    before: null,
    after: 'x',
  }));
  const reading = readRun(recorded.jest.pipe);
  expect(auditFix({ before: reading, after: reading, argv: ['jest'], changes }).testsChanged).toEqual(tests);
});
