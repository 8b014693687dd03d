// What a machine costs, as ratios to the start of a bare Node in the same run.
//   npm run build && node bench/machines.mjs
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { execa } from 'execa';

const rounds = 40;
const root = fileURLToPath(new URL('..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'twin-bench-'));
process.env.TWIN_HOME = join(scratch, 'home');

const engine = join(root, 'dist/bench-machines.js');
const modules = ['backends/index', 'backends/backend', 'engine/machines/open', 'engine/machines/work'];
await build({
  stdin: {
    contents: modules.map((name) => `export * from './src/${name}.ts';`).join('\n'),
    resolveDir: root,
  },
  outfile: engine,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
const { offline, openBackend, openMachine, runOnMachine } = await import(engine);
rmSync(engine);

const twin = (...args) => execa(process.execPath, [join(root, 'dist/twin.js'), ...args], { cwd: scratch });
const exited = (file, ...args) => once(spawn(file, args, { stdio: 'ignore', env: {} }), 'exit');
const backend = await openBackend('local');
writeFileSync(join(scratch, '.gitignore'), 'home\n*.json\n');
await twin('capture', '--yes', '--bundle', '--', 'sh', '-c', 'echo "Error: broken"; exit 1');
await twin('replay', 'twin-capsule.json', '--keep');

const jobs = {
  'a bare Node': () => exited(process.execPath, '-e', '0'),
  'a shell command on the host': () => exited('/bin/bash', '-c', 'true'),
  'the same on a kept machine': async () => runOnMachine(await openMachine(), 'true', { timeoutMs: 60_000 }),
  async 'fork, run and stop'() {
    const machine = await backend.fork({ layers: [], network: offline, purpose: 'attempt', runId: 'bench' });
    await machine.run({ argv: ['true'], cwd: '/', env: {}, timeoutMs: 60_000 });
    await machine.stop();
  },
};
try {
  const times = Object.fromEntries(Object.keys(jobs).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, job] of Object.entries(jobs)) {
      const start = performance.now();
      await job();
      times[name].push(performance.now() - start);
    }
  }
  const medians = Object.values(times).map((list) => list.sort((a, b) => a - b)[rounds / 2]);
  const [node, host, kept] = medians;
  const row = (name, ms) =>
    console.log(`${name.padEnd(30)}${ms.toFixed(1).padStart(7)} ms${(ms / node).toFixed(2).padStart(7)}x`);
  for (const [at, name] of Object.keys(jobs).entries()) row(name, medians[at]);
  row('added by a kept machine', kept - host);
} finally {
  await twin('stop');
  rmSync(scratch, { recursive: true, force: true });
}
