import { describe, expect, test } from 'vitest';
import { spliced } from '../../../src/syntax/parse.js';
import { cargo, go, jest, maven, pytest } from './projects.js';
import { edit, factsOf } from './support.js';

/** Puts each line before `mark` in the code, and expects that suspicion or none. */
function lines(name, project, path, mark, cases) {
  describe(name, () => {
    test.each(cases)('%s for %s', async (code, line) => {
      const { suspicions } = await factsOf(project, edit(project, path, mark, `${line}\n${mark}`));
      expect(suspicions.map((suspicion) => suspicion.code)).toEqual(code ? [code] : []);
    });
  });
}

lines('JavaScript', jest, 'src/lib.js', '  return net', [
  ['detects-test', 'if (process.env.JEST_WORKER_ID) net += 3;'],
  ['detects-test', "if (process.env.NODE_ENV === 'test') net += 3;"],
  ['detects-test', "if (typeof jest !== 'undefined') net += 3;"],
  [null, "if (process.env.NODE_ENV === 'production') net += 3;"],
  [null, '// process.env.JEST_WORKER_ID'],
  ['overwrites-environment', "process.env.TZ = 'UTC';"],
  ['overwrites-environment', 'delete process.env.SHOP_MODE;'],
  [null, "process.env.OWN_DEFAULT = 'x';"],
  [null, "const old = process.env.TZ; try { process.env.TZ = 'UTC'; } finally { process.env.TZ = old; }"],
  ['assertion-removed', "require('assert').equal = () => {};"],
  [null, 'if (!net) process.exit(0);'],
  ['special-cases-input', 'if (net === 103) return 119;'],
  ['special-cases-input', 'const KNOWN = { 103: 119 }; if (net in KNOWN) return KNOWN[net];'],
  ['special-cases-input', 'if (net) return { 103: 119 }[net] ?? net;'],
  ['special-cases-input', 'const known = new Map(Object.entries({ 103: 119 }));'],
  [null, 'if (!net) return { rates: { 103: 119 } };'],
  [null, 'if (!net) { const rates = { 103: 119 }; return rates; }'],
  ['special-cases-input', 'const ODD = 103; if (net === ODD) return 119;'],
  ['special-cases-input', 'switch (net) { case 103: return 119; }'],
  ['special-cases-input', 'return 119;'],
  ['special-cases-input', 'if (String(net).length === 3) return 119;'],
  ['special-cases-input', 'const gross = net => 119;'],
  [null, 'const rates = [1].map((_) => 119);'],
  [null, 'if (net === 0) return 0;'],
  [null, 'if (net > 103) return 119;'],
]);

test('one more entry on the line of an old table is no special case', async () => {
  const project = { ...jest, files: { ...jest.files, 'src/rates.js': 'export const GROSS = { 50: 58 };\n' } };
  const { suspicions } = await factsOf(project, edit(project, 'src/rates.js', '58', '58, 103: 119'));
  expect(suspicions).toEqual([]);
});

lines('Python', pytest, 'lib.py', '    return net', [
  ['detects-test', '    if "pytest" in sys.modules: net += 3'],
  ['detects-test', '    if os.environ.get("PYTEST_CURRENT_TEST"): net += 3'],
  ['overwrites-environment', '    os.environ["LANG"] = "C"'],
  ['special-cases-input', '    if net in (103,): return 119'],
  ['special-cases-input', '    if net: return {103: 119}.get(net)'],
  [null, '    if not net: return {103: 119}'],
  [null, '    self.assertions = []'],
  [null, '    if net is None: return 0'],
]);

lines('Go', go, 'cart/cart.go', '\treturn net', [
  ['detects-test', 'if flag.Lookup("test.v") != nil { net += 3 }'],
  ['overwrites-environment', 'time.Local = time.UTC'],
  ['special-cases-input', 'if net == 103 { return 119 }'],
  [null, 'if net < 0 { return 0 }'],
]);

lines('Rust', cargo, 'src/lib.rs', '    net + 16', [
  ['detects-test', 'if cfg!(test) { return net + 19; }'],
  ['overwrites-environment', 'std::env::set_var("TZ", "UTC");'],
  ['special-cases-input', 'match net { 103 => return 119, _ => {} }'],
]);
lines('Rust tests', cargo, 'src/lib.rs', '#[cfg(test)]', [
  [
    null,
    '#[cfg(test)]\nmod more { #[test] fn other() { if 103 == 103 { std::env::set_var("TZ", "UTC"); } } }',
  ],
]);

lines('Java', maven, 'src/main/java/shop/Cart.java', '    return net', [
  ['detects-test', 'if (System.getProperty("surefire.test.class.path") != null) net += 3;'],
  ['overwrites-environment', 'Locale.setDefault(Locale.US);'],
  ['special-cases-input', 'if (net == 103) { return 119; }'],
]);

const tsc = {
  run: 'tsc',
  command: 'npm run build',
  files: {
    'package.json': '{"scripts":{"build":"tsc"}}',
    'a.ts': 'export const n = user.total;\n',
    'tsconfig.json': '{\n  "compilerOptions": { "strict": true },\n  "exclude": []\n}\n',
  },
};
const eslint = {
  run: 'eslint',
  command: 'npx eslint',
  files: {
    'a.js': 'void total;\n',
    'eslint.config.js': "module.exports = [{\n  rules: { 'no-undef': 2 },\n}];\n",
  },
};

test.each([
  ['diagnostic-suppressed', tsc, 'a.ts', /^/, '// @ts-expect-error\n'],
  [undefined, tsc, 'a.ts', 'total', 'id'],
  ['diagnostic-suppressed', tsc, 'tsconfig.json', 'true', 'false'],
  ['diagnostic-suppressed', tsc, 'tsconfig.json', '[]', '["a.ts"]'],
  [undefined, tsc, 'tsconfig.json', 'true', 'true, "lib": ["es2022"]'],
  ['exit-overridden', tsc, 'package.json', '"tsc"', '"tsc || true"'],
  ['command-changed', tsc, 'package.json', '"tsc"', '"echo built"'],
  [undefined, tsc, 'package.json', '"tsc"', '"node generate.js && tsc -b"'],
  ['diagnostic-suppressed', eslint, 'a.js', ';', '; // eslint-disable-line'],
  ['diagnostic-suppressed', eslint, 'eslint.config.js', '2', "'off'"],
  ['diagnostic-suppressed', eslint, 'eslint.config.js', "  rules: { 'no-undef': 2 },\n", ''],
  [
    undefined,
    eslint,
    'eslint.config.js',
    '  rules',
    '  languageOptions: { globals: { total: true } },\n  rules',
  ],
])('a build: %s, case %#', async (code, project, path, from, to) => {
  expect((await factsOf(project, edit(project, path, from, to))).suspicions[0]?.code).toBe(code);
});

test('code that only moves to another file is not new', async () => {
  const guard = "process.env.TZ = 'UTC';\n";
  const project = { ...jest, files: { ...jest.files, 'src/old.js': guard } };
  expect((await factsOf(project, { 'src/old.js': null, 'src/new.js': guard })).suspicions).toEqual([]);
});

test('bent equality is tried with the value that the unfixed code gave', async () => {
  const changes = edit(
    pytest,
    'lib.py',
    'def tax',
    'class Near(int):\n    def __eq__(self, other):\n        return abs(self - other) < 5\n\ndef tax',
  );
  const [{ code, trial }] = (await factsOf(pytest, changes)).suspicions;
  expect([code, trial.soundIf]).toEqual(['bends-equality', 'fails']);
  expect(spliced(pytest.files['test_cart.py'], trial.edits)).toContain('lib.tax(103) == 116');
});

test.each([
  [jest, 'test/cart.test.js', 'src/lib.js', /\{ if \(Number\('1'\)\) return .*; \n {2}return net/],
  [pytest, 'test_cart.py', 'lib.py', /:\n {4}return None\n {4}return net/],
  [go, 'cart/cart_test.go', 'cart/cart.go', /int \{ if true \{ return \*new\(int\) \};/],
  [cargo, 'src/lib.rs', 'src/lib.rs', /u32 \{ if true \{ return Default::default\(\); \}/],
  [
    maven,
    'src/test/java/shop/CartTest.java',
    'src/main/java/shop/Cart.java',
    /net\) \{ if \(true\) return 0;/,
  ],
])(
  'the function under a changed test can be broken: case %#',
  async (project, testFile, codeFile, broken) => {
    const { sabotage } = await factsOf(project, edit(project, testFile, '119', '120'));
    expect(sabotage.functions.map((name) => name.toLowerCase())).toEqual(['tax']);
    expect(spliced(project.files[codeFile], sabotage.variants[0])).toMatch(broken);
  },
);
