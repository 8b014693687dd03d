import fc from 'fast-check';

/** For a longer hunt: `TWIN_TEST_FUZZ_SEED=7 TWIN_TEST_FUZZ_RUNS=5000 npx vitest run test/unit/fuzz`. */
export const settings = {
  seed: Number(process.env.TWIN_TEST_FUZZ_SEED ?? 1),
  numRuns: Number(process.env.TWIN_TEST_FUZZ_RUNS ?? 40),
  endOnFailure: true,
};

const tokens = fc.constantFrom(
  ...'\n\r\t\0 "\'`\\/()[]{}<>*?+|^$%@#:;,.=-!~é\ufeff',
  ...['', '\x1b[', '../', '__proto__', 'constructor', 'null', '-1', '1e999', '9'.repeat(30), 'https://['],
);
const values = fc.oneof(
  tokens,
  fc.constantFrom(null, true, 0, [], {}, [null], [[]], { constructor: null }, { toString: 1 }),
);
const place = fc.noBias(fc.nat());

/** Functions that each spoil a text in a few places. */
export const damages = fc
  .array(
    fc.oneof(
      fc.tuple(place, fc.nat(12), tokens).map(([at, length, token]) => (text) => {
        const start = at % (text.length + 1);
        return text.slice(0, start) + token + text.slice(start + length);
      }),
      fc.tuple(place, tokens).map(([at, token]) => replacing(/[\w.^~/@-]+/g, at, () => token)),
      fc
        .tuple(place, values)
        .map(([at, value]) =>
          replacing(/(?<=[:=] ?)(?:"[^"\n]*"|\[[^[\]]*\]|\{[^{}]*\})/g, at, () => JSON.stringify(value)),
        ),
      fc.tuple(place, fc.nat(2)).map(([at, copies]) => replacing(/.*\n/g, at, (line) => line.repeat(copies))),
      place.map((at) => (text) => text.slice(0, at % (text.length + 1))),
    ),
    { minLength: 1, maxLength: 3 },
  )
  .map((edits) => (text) => edits.reduce((spoilt, edit) => edit(spoilt), text));

function replacing(pattern, at, replacement) {
  return (text) => {
    const matches = [...text.matchAll(pattern)];
    const match = matches[at % matches.length];
    if (!match) return text;
    return text.slice(0, match.index) + replacement(match[0]) + text.slice(match.index + match[0].length);
  };
}
