import { join } from 'node:path';
import { execaNode } from 'execa';
import { inTurns, timed } from '../support/measure.mjs';
import { projects, stage } from '../support/projects.mjs';
import { compare, figure } from '../support/table.mjs';
import { inCheckout, newFolder, OFFLINE, twinBin } from '../support/workspace.mjs';

const REPORT_PEAK = `data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;
const PRINTER = `
  const [megabytes, end] = [Number(process.argv[1]), process.argv[2] === 'lines' ? '\\n' : ' '];
  const line = (n) => ('  ok ' + n + ' - orders/total.test.js: adds the tax, key=' + n * 7919 + ' (3 ms)').padEnd(99) + end;
  (async () => {
    for (let block = 0; block < megabytes * 10; block++) {
      const text = Array.from({ length: 1000 }, (_, index) => line(block * 1000 + index)).join('');
      await new Promise((resolve) => process.stdout.write(text, resolve));
    }
    process.exitCode = 1;
  })();`;

/** A whole capture, in the Node project, of a command that exits at once. */
export async function capture() {
  const options = { cwd: (await stage(projects.node)).clone.cwd, env: OFFLINE };
  const envinfo = inCheckout('node_modules/envinfo/dist/cli.js');
  const { own, theirs } = await inTurns(11, {
    own: () => timed(() => captureOf(['node', '--no-such-option'], options)),
    theirs: () => timed(() => execaNode(envinfo, ['--system', '--binaries', '--npmPackages'], options)),
  });
  compare("Capture's own time", own, '`envinfo`', theirs, { atMost: 1 });
}

export async function output() {
  const options = { cwd: newFolder('output'), nodeOptions: ['--import', REPORT_PEAK] };
  for (const [shape, megabytes] of Object.entries({ lines: 500, 'one line': 100 })) {
    const print = (size) => captureOf(['node', '-e', PRINTER, String(size), shape], options);
    const [small, large] = [await print(megabytes / 10), await print(megabytes)];
    const work = `Capture of ${megabytes} MB in ${shape}`;
    compare(work, [large.durationMs], 'a tenth of that', [small.durationMs], { atMost: 10 });
    figure('The same: peak memory', (Number(/^peak (\d+)/m.exec(large.stderr)[1]) * 1024) / 1e6, ' MB', 200);
  }
}

function captureOf(argv, options) {
  const args = ['capture', '--yes', '--out', join(newFolder('capsule'), 'capsule.json'), '--', ...argv];
  return execaNode(twinBin, args, { stdout: 'ignore', ...options });
}
