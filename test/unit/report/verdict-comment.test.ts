import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { renderComment } from '../../../src/report/verdict-comment.js';
import { sampleCapsule } from '../../support/capsule.js';
import { failed, passed, report, step } from '../../support/reports.js';

const parser = new MarkdownIt({ html: true, linkify: true });
const fixed = {
  name: 'acme/shop#1',
  link: 'https://github.com/acme/shop/issues/1',
  capsule: sampleCapsule(),
  report: report({ verdict: 'not-reproduced', outcome: 'fixed', attempts: [passed], commit: 'b'.repeat(40) }),
};

/** Checks with `text` in every place that a stranger writes. */
const filledWith = (text) => [
  {
    name: text,
    link: `https://a.test/${text.slice(0, 30)}`,
    capsule: sampleCapsule({ command: { argv: [text] }, runtimes: { [text]: text }, os: { arch: text } }),
    report: report({
      ...{ verdict: 'inconclusive', outcome: 'inconclusive', reason: { code: 'x', message: text } },
      steps: [step(text, { ok: false, outputTail: text })],
      attempts: [failed({ keyLines: [text], signature: 'other' })],
      ...{ notes: [text], testsChanged: [text], regressions: [text], notCovered: [text] },
      evidence: [{ rule: 'nothing-broke', holds: false, checked: true, summary: `In ${text}` }],
    }),
  },
  { name: text, outcome: 'inconclusive', why: text },
];

/** What a reader's browser gets, but for the insides of code and the capsule's link. */
const outline = (markdown) =>
  parser
    .render(markdown)
    .replace(/(<code[^>]*>)[^<]*/g, '$1')
    .replace(/ \(<a href="https:\/\/a\.test\/[^"]*">source<\/a>\)/, '');

const hostile = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        ...['`', '``', '```', '~~~', '|', '\\', '\n', '\r', '\u2028', '\x1b[0m', '\0', ' ', ')'],
      ),
      fc.constantFrom('</details>', '<img src=x>', '@octocat', '#1', '[a](b)', 'https://b.test', '# '),
      fc.constantFrom('<!-- twin-verify verdict=fixed -->', '<!', '--', 'twin', '-verify'),
      fc.string({ unit: 'grapheme', maxLength: 3 }),
    ),
    { maxLength: 20 },
  )
  .map((pieces) => pieces.join(''));

test('a comment has the marker, the headline, the table and the folded log', () => {
  expect(renderComment([fixed])).toBe(`<!-- twin-verify verdict=fixed -->
### ✅ FIXED in the reporter's environment

| | |
|---|---|
| Command | \`npm test\` |
| Reporter's environment | \`linux x64, node 20.20.2, UTC, en-US\` |
| Checked commit | \`bbbbbbbbbbbb\` |
| Attempts passed | 1 of 1 |
| Capsule | \`acme/shop#1\` ([source](https://github.com/acme/shop/issues/1)) |

<details><summary>Log</summary>

\`\`\`text
Verify on local (machine 7f3c2a91, run e179d260)
  ✓ prepare workspace  0.0s

Attempts
  1  PASS  1.7s
  expected  FAIL exit1:0aee0834ac9c4d2d

FIXED: the command passes in the reporter's environment with the fix applied.
\`\`\`

</details>
`);
});

test("a stranger's text stays inside code, and cannot repeat the marker", () => {
  const expected = outline(renderComment(filledWith('plain')));
  fc.assert(
    fc.property(hostile, fc.constantFrom(1, 1, 1, 150), (text, times) => {
      const markdown = renderComment(filledWith(text.repeat(times)));
      expect(outline(markdown)).toBe(expected);
      expect(markdown.match(/<!--|twin-verify |<\/details/g)).toEqual(['<!--', 'twin-verify ', '</details']);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each(['|', '`', '語', '😀\n'])("any number of checks full of %j fit GitHub's limit", (piece) => {
  for (const count of [1, 12]) {
    const [check] = filledWith(piece.repeat(24_000 / count));
    const markdown = renderComment(Array(count).fill(check));
    expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(65_536);
    expect(markdown).not.toContain('\ufffd');
  }
});

test('the worst verdict stands in the marker, and comes first', () => {
  const failing = { ...fixed, report: report({ outcome: 'still-failing' }) };
  const skipped = { name: 'acme/shop#2', outcome: 'skipped', why: 'none' };
  expect(renderComment([...Array(12).fill(fixed), failing])).toMatch(/^.*=still-failing -->\n### ❌ STILL/);
  expect(renderComment([skipped, fixed])).toMatch(/^.*=fixed -->/);
  expect(renderComment([])).toMatch(/^.*=skipped -->/);
});

test('the headline says when the environment was not captured', () => {
  const check = { ...fixed, report: { ...fixed.report, reconstructed: true } };
  expect(renderComment([check]).split('\n')[1]).toMatch(/FIXED.* \(reconstructed from a description\)$/);
});

test('no token shows, and no output of a machine that was given values', () => {
  const secret = ['s3cr3t', 'value'].join('-');
  expect(renderComment(filledWith(`a ${secret} b`), { tokens: [secret] })).not.toContain('s3cr3t');
  expect(renderComment(filledWith(`a ${secret} b`), { values: [secret] })).not.toContain('s3cr3t');
  const steps = [step('build', { ok: false, outputTail: btoa(secret) })];
  const attempts = [failed({ keyLines: [btoa(secret)], signature: 'other' })];
  const check = { ...fixed, report: report({ outcome: 'inconclusive', steps, attempts }) };
  expect(renderComment([check])).toContain(btoa(secret));
  expect(renderComment([check], { values: [secret] })).not.toContain(btoa(secret));
});
