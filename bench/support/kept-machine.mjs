import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';

const scratch = mkdtempSync(join(tmpdir(), 'twin-bench-'));
process.env.TWIN_HOME = join(scratch, 'home');

export const twinBin = fileURLToPath(new URL('../../dist/twin.js', import.meta.url));
export const twin = (...args) => execa(process.execPath, [twinBin, ...args], { cwd: scratch });
export const exited = (file, ...args) => once(spawn(file, args, { stdio: 'ignore', env: {} }), 'exit');

/** Does `work` while one machine is kept, in a home that is removed afterwards. */
export async function withKeptMachine(work) {
  try {
    writeFileSync(join(scratch, '.gitignore'), 'home\n*.json\n');
    await twin('capture', '--yes', '--bundle', '--', 'sh', '-c', 'echo "Error: broken"; exit 1');
    await twin('replay', 'twin-capsule.json', '--keep');
    await work();
  } finally {
    await twin('stop');
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The jobs take turns, so that a change in load falls on all alike. */
export async function medianTimes(rounds, jobs) {
  const times = Object.keys(jobs).map((name) => [name, []]);
  for (let round = 0; round < rounds; round++) {
    for (const [name, list] of times) {
      const start = performance.now();
      await jobs[name]();
      list.push(performance.now() - start);
    }
  }
  return Object.fromEntries(times.map(([name, list]) => [name, list.sort((a, b) => a - b)[rounds >> 1]]));
}

export function printRatio(name, ms, unitMs) {
  console.log(`${name.padEnd(30)}${ms.toFixed(1).padStart(7)} ms${(ms / unitMs).toFixed(2).padStart(7)}x`);
}
