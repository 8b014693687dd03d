// Shows that the redacting stream is linear in time and bounded in memory: node bench/redaction.mjs
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const entry = fileURLToPath(new URL('../src/redaction/index.ts', import.meta.url));
const bundle = await build({
  entryPoints: [entry],
  bundle: true,
  platform: 'node',
  format: 'esm',
  write: false,
});
const code = Buffer.from(bundle.outputFiles[0].contents).toString('base64');
const { createRedactor } = await import(`data:text/javascript;base64,${code}`);

const TEST_OUTPUT = `ok 41 - adds two numbers and carries the remainder
PASS src/cart/total.test.ts (12 ms)
tests/test_cart.py::test_total_with_discount PASSED                      [ 41%]
AssertionError: expected 1299 to equal 1300
    at Object.<anonymous> (/home/ada/shop/src/cart/total.test.ts:18:21)
`;
const INPUTS = [
  ['test output', TEST_OUTPUT, 500],
  ['one line of words', 'lorem ipsum 12345 ', 10],
  ['one line, one word', 'aB3', 10],
  ['one line of `key=`', 'key=', 10],
];

function cpuSeconds(unit, megabytes) {
  const env = { DB_PASSWORD: 'not-a-real-one-1', API_TOKEN: 'nor-is-this-one-2' };
  const stream = createRedactor({ env, home: '/home/ada' }).stream(() => {});
  const chunk = unit.repeat(65_536 / unit.length);
  const before = process.cpuUsage();
  for (let written = 0; written < megabytes * 1e6; written += chunk.length) stream.write(chunk);
  stream.end();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

console.log(
  '| Input | Size | Speed | Time against a fifth of the size | Peak memory |\n|---|---|---|---|---|',
);
for (const [name, unit, megabytes] of INPUTS) {
  cpuSeconds(unit, 1);
  const [fifth, whole] = [cpuSeconds(unit, megabytes / 5), cpuSeconds(unit, megabytes)];
  const speed = `${Math.round(megabytes / whole)} MB/s`;
  const memory = `${Math.round(process.resourceUsage().maxRSS / 1024)} MB`;
  console.log(`| ${name} | ${megabytes} MB | ${speed} | ${(whole / fifth).toFixed(1)}× | ${memory} |`);
}
