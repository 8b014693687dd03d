import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editedRanges } from '../../../src/source/fix/changes.js';
import { loadLanguages, readSource } from '../../../src/source/fix/languages.js';
import { shellCommand } from '../../../src/support/shell.js';
import { assertionsIn } from '../../../src/syntax/assertions.js';
import { spliced } from '../../../src/syntax/parse.js';
import { chainedIn, commandsIn } from '../../../src/syntax/shell.js';

const languages = await loadLanguages();

test.each([
  ['a.js', 'expect(tax()).toBe(119);', 'exact'],
  ['a.js', 'expect(tax()).toBeGreaterThan(100);', 'partial'],
  ['a.js', 'expect(tax()).toBeDefined();', 'presence'],
  ['a.js', 'expect(tax());', 'none'],
  ['a.js', 'assert.equal(tax(), tax());', 'none'],
  ['a.js', 'try { assert.equal(tax(), 119); } catch {}', 'none'],
  ['a.js', "// assert.equal(tax(), 119);\n'assert.ok(tax())';", undefined],
  ['a.py', 'assert tax() == 119', 'exact'],
  ['a.py', 'assert tax() == 119 or True', 'none'],
  ['a.py', 'assert tax() is not None', 'presence'],
  ['a.py', 'with pytest.raises(ValueError):\n    tax()', 'exact'],
  ['a.py', 'send.assert_called_once()', 'exact'],
  ['a.py', 'send.assert_not_called()', 'partial'],
  ['a.py', 'self.assertions = []', undefined],
  ['a.go', 'func f() { if Tax() != 119 { t.Errorf("no") } }', 'exact'],
  ['a.go', 'func f() { if Tax() != 119 { t.Logf("no") } }', undefined],
  ['a.rs', 'fn f() { assert_eq!(tax(), 119); }', 'exact'],
  ['a.rs', 'fn f() { assert!(tax().is_ok()); }', 'presence'],
  ['A.java', 'class A { void f() { assertEquals(119, tax()); } }', 'exact'],
  ['A.java', 'class A { void f() { assertNotNull(tax()); } }', 'presence'],
])('%s: %j asserts %s', async (path, text, strength) => {
  const found = await readSource(languages, { path, text }, (root, dialect) =>
    assertionsIn(root, dialect).map((each) => each.strength),
  );
  expect(found[0]).toBe(strength);
});

const word = fc.string({ unit: fc.constantFrom(...'ab1 $&|;\'"\\*é#=(-'), minLength: 1, maxLength: 8 });
const command = fc.array(word, { maxLength: 4 }).map((words) => ['run', ...words]);

test('quoted commands are read back word for word, however they are chained', async () => {
  const chained = fc.asyncProperty(
    fc.array(command, { minLength: 1, maxLength: 4 }),
    fc.constantFrom(' && ', '; ', '\n'),
    async (commands, joint) => {
      const script = commands.map(shellCommand).join(joint);
      expect((await commandsIn(script)).map(({ words }) => words.map(({ value }) => value))).toEqual(
        commands,
      );
      expect(await chainedIn(script)).toEqual(commands.map(shellCommand));
    },
  );
  await fc.assert(chained, { seed: 7, numRuns: 200 });
});

test('what is left of two texts without their edited lines is the same', () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', 'c\r\n', 'é'), { maxLength: 12 })
    .map((lines) => lines.join(''));
  const rest = (whole, ranges) =>
    spliced(
      whole,
      ranges.map((range) => ({ ...range, text: '' })),
    );
  fc.assert(
    fc.property(text, text, (before, after) => {
      const ranges = editedRanges({ before, after });
      expect(rest(before, ranges.before)).toBe(rest(after, ranges.after));
    }),
    { seed: 7 },
  );
});
