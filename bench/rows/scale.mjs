import { generateProject, groupedPackages, withRegistry } from '../support/generated.mjs';
import { inTurns, sum, timed } from '../support/measure.mjs';
import { memoryOf, verifyFix, withServer } from '../support/server.mjs';
import { compare, figure } from '../support/table.mjs';
import { captured, settle } from '../support/workspace.mjs';

const USUAL = { packages: 500, files: 2000, megabytes: 2 };

/** twin's own time is a verdict's, less the install and the runs of the command. */
export function scale() {
  return withRegistry(async (registry) => {
    // Brings the toolchains.
    await measure(registry, { packages: 1, files: 0, megabytes: 0 });
    const usual = await measure(registry, USUAL);
    const peaks = [];
    for (const [name, size] of Object.entries(USUAL)) {
      const large = await measure(registry, { ...USUAL, [name]: 10 * size });
      const what = `${(10 * size).toLocaleString('en')} ${name === 'megabytes' ? 'MB of output' : name}`;
      for (const state of ['cold', 'warm'])
        compare(`Own time, ${state}, ${what}`, large[state], 'a tenth of that', usual[state], { atMost: 10 });
      peaks.push(large.peak);
    }
    figure("The server's peak memory at those sizes", Math.max(...peaks), ' MB', 250);
  });
}

async function measure(registry, { packages, files, megabytes }) {
  const sources = Array.from({ length: files }, (_, n) => [
    `src/${n % 100}/${n}.js`,
    `exports.value = ${n};\n`.repeat(50),
  ]);
  const options = await generateProject(registry, groupedPackages(packages), {
    ...Object.fromEntries(sources),
    'answer.js': 'module.exports = 41;\n',
    'check.js': `
      const lines = Array.from({ length: ${megabytes * 10_000} }, (_, n) => ('order ' + n + ' ').padEnd(99, '.'));
      process.stdout.write(lines.join('\\n') + '\\n', () => require('assert').strictEqual(require('./answer'), 42));`,
  });
  const capsule = await captured(['node', 'check.js'], options);
  let edits = 0;
  return withServer(async (client) => {
    const ownTime = async (noCache) => {
      const patch = `--- a/answer.js\n+++ b/answer.js\n@@ -1 +1 @@\n-module.exports = 41;\n+module.exports = 42; // ${++edits}\n`;
      let report;
      const ms = await timed(async () => {
        report = await verifyFix(client, { capsule, cwd: options.cwd, patch, attempts: 1, noCache });
      });
      const { steps, attempts, baseline } = report;
      const installs = steps.filter(({ title }) => title.startsWith('install'));
      const others = [...installs, ...attempts, ...(baseline.cached ? [] : baseline.attempts)];
      return ms - sum(others.map(({ durationMs }) => durationMs));
    };
    const cold = [await ownTime(true)];
    await settle();
    return { cold, ...(await inTurns(5, { warm: () => ownTime(false) })), peak: memoryOf(client).peak };
  });
}
