import { importSource } from '../support/internals.mjs';
import { compare } from '../support/table.mjs';

const TEST_OUTPUT = `ok 41 - adds two numbers and carries the remainder
PASS src/cart/total.test.ts (12 ms)
tests/test_cart.py::test_total_with_discount PASSED                      [ 41%]
AssertionError: expected 1299 to equal 1300
    at Object.<anonymous> (/home/ada/shop/src/cart/total.test.ts:18:21)
`;
const INPUTS = [
  ['test output', TEST_OUTPUT, 100],
  ['one line of words', 'lorem ipsum 12345 ', 10],
  ['one word', 'aB3', 10],
  ['one line of `key=`', 'key=', 10],
];

/** In CPU time. Linear time gives a ratio of 5, and quadratic time 25. */
export async function redaction() {
  const { createRedactor } = await importSource('redaction/index');
  const env = { DB_PASSWORD: 'not-a-real-one-1', API_TOKEN: 'nor-is-this-one-2' };
  for (const [name, unit, megabytes] of INPUTS) {
    const chunk = unit.repeat(65_536 / unit.length);
    const [, fifth, whole] = [1, megabytes / 5, megabytes].map((size) =>
      cpuTime(
        createRedactor({ env, home: '/home/ada' }).stream(() => {}),
        chunk,
        size,
      ),
    );
    compare(`Redacting ${megabytes} MB of ${name}`, [whole], 'a fifth of that', [fifth], { atMost: 10 });
  }
}

function cpuTime(stream, chunk, megabytes) {
  const before = process.cpuUsage();
  for (let written = 0; written < megabytes * 1e6; written += chunk.length) stream.write(chunk);
  stream.end();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}
