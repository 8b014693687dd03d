// What a machine costs, as ratios to the start of a bare Node in the same run.
//   npm run build && node bench/machines.mjs
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { exited, medianTimes, printRatio, withKeptMachine } from './support/kept-machine.mjs';

const rounds = 40;
const root = fileURLToPath(new URL('..', import.meta.url));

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

const backend = await openBackend('local');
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
await withKeptMachine(async () => {
  const times = await medianTimes(rounds, jobs);
  const [node, host, kept] = Object.values(times);
  for (const [name, ms] of Object.entries(times)) printRatio(name, ms, node);
  printRatio('added by a kept machine', kept - host, node);
});
