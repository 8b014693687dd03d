// Capture's own time against envinfo's, and its memory and time on very large output.
// Usage: npm run build && node bench/capture.mjs [project folder]
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execaNode } from 'execa';

const ROUNDS = 9;
const MB = 1_000_000;
const inCheckout = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const cwd = process.argv[2] ?? inCheckout('.');
const scratch = await mkdtemp(join(tmpdir(), 'twin-bench-'));

const reportPeak = `data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;
const printer = `
  const [megabytes, end] = [Number(process.argv[1]), process.argv[2] === 'lines' ? '\\n' : ' '];
  const line = (n) => ('  ok ' + n + ' - orders/total.test.js: adds the tax, key=' + n * 7919 + ' (3 ms)').padEnd(99) + end;
  (async () => {
    for (let block = 0; block < megabytes * 10; block++) {
      const text = Array.from({ length: 1000 }, (_, index) => line(block * 1000 + index)).join('');
      await new Promise((resolve) => process.stdout.write(text, resolve));
    }
    process.exitCode = 1;
  })();`;

const misses = [];
try {
  await compareWithEnvinfo();
  await measureGrowth('lines', 50, 500);
  await measureGrowth('one line', 10, 100);
} finally {
  await rm(scratch, { recursive: true });
}
if (misses.length > 0) console.error(`Missed: ${misses.join('; ')}`);
process.exitCode = misses.length > 0 ? 1 : 0;

async function compareWithEnvinfo() {
  const envinfo = [
    inCheckout('node_modules/envinfo/dist/cli.js'),
    ['--system', '--binaries', '--npmPackages'],
  ];
  const times = { twin: [], envinfo: [] };
  // They take turns, so that both meet the same load.
  for (let round = 0; round < ROUNDS; round++) {
    times.twin.push((await capture(['node', '--no-such-option'])).ms);
    times.envinfo.push((await execaNode(...envinfo, { cwd })).durationMs);
  }
  const [own, theirs] = Object.values(times).map((list) => list.sort((a, b) => a - b)[ROUNDS >> 1]);
  console.log(
    `capture ${own.toFixed(0)} ms, envinfo ${theirs.toFixed(0)} ms: ratio ${(own / theirs).toFixed(2)}`,
  );
  if (own > theirs) misses.push('slower than envinfo');
}

async function measureGrowth(shape, ...sizes) {
  const rates = [];
  for (const megabytes of sizes) {
    const { ms, peakMb } = await capture(['node', '-e', printer, String(megabytes), shape]);
    console.log(
      `${megabytes} MB, ${shape}: ${(ms / 1000).toFixed(1)} s, peak memory ${peakMb.toFixed(0)} MB`,
    );
    if (peakMb >= 200) misses.push(`over 200 MB of memory for ${megabytes} MB, ${shape}`);
    rates.push(ms / megabytes);
  }
  const growth = rates[1] / rates[0];
  console.log(`  time per MB, large over small: ${growth.toFixed(2)} (1 is linear)`);
  if (growth > 2) misses.push(`time grows faster than the size for ${shape}`);
}

async function capture(argv) {
  const args = ['capture', '--yes', '--out', join(scratch, 'capsule.json'), '--', ...argv];
  const options = { cwd, stdout: 'ignore', nodeOptions: ['--import', reportPeak] };
  const { durationMs, stderr } = await execaNode(inCheckout('dist/twin.js'), args, options);
  return { ms: durationMs, peakMb: (Number(/^peak (\d+)/m.exec(stderr)[1]) * 1024) / MB };
}
