// A warm verify on Docker against three bare runs, and 20 verifies at once on a single-node cluster.
// It starts its own engine and cluster, so it needs root and what scripts/test-system installs.
//   npm run build && node bench/backends.mjs [docker] [podman] [kubernetes]
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { startCluster, startEngine } from '../test/system/containers/support/services.mjs';
import { inTurns, timed } from './support/measure.mjs';
import { compare, figure, printHeader } from './support/table.mjs';
import { captured, commitAll, inCheckout, newFolder, twin, withWorkspace } from './support/workspace.mjs';

const ROUNDS = 5;
const AT_ONCE = Number(process.env.VERIFIES ?? 20);
const TRUE_FIX = inCheckout('examples/due-date/true-fix.patch');

printHeader();
await withWorkspace(async () => {
  const cwd = newFolder('project');
  cpSync(inCheckout('examples/due-date/project'), cwd, { recursive: true });
  await commitAll(cwd);
  await execa('npm', ['ci'], { cwd });
  const capsule = await captured(['npm', 'test'], { cwd });
  await execa('git', ['apply', TRUE_FIX], { cwd });
  for (const kind of process.argv.length > 2 ? process.argv.slice(2) : ['docker', 'kubernetes']) {
    const folder = newFolder(kind);
    const service = await (kind === 'kubernetes' ? startCluster(folder) : startEngine(kind, folder));
    await measure(kind, capsule, { cwd, env: service.env }).finally(service.stop);
  }
});

async function measure(kind, capsule, { cwd, env }) {
  figure(`${kind}: first verify`, (await timed(() => verify(capsule, { cwd, env }))) / 1000, ' s');
  const { bare, warm } = await inTurns(ROUNDS, {
    bare: () => timed(() => inTurns(3, { run: () => execa('npm', ['test'], { cwd }) })),
    warm: () => timed(() => verify(capsule, { cwd, env })),
  });
  compare(`${kind}: warm verify`, warm, '3 bare runs', bare, kind === 'docker' ? { atMost: 2 } : {});
  if (kind !== 'kubernetes') return;
  // One node has room for few pods, so the others queue.
  const patient = { cwd, env: { ...env, TWIN_POD_START_SECONDS: '3600' } };
  const all = await timed(async () => {
    const verifies = Array.from({ length: AT_ONCE }, () => verify(capsule, patient));
    await Promise.allSettled(verifies);
    await Promise.all(verifies);
  });
  figure(`${kind}: ${AT_ONCE} verifies at once, all FIXED`, all / 1000, ' s');
}

/** Each patch differs, as a real one would. Rejects unless the verdict is FIXED. */
function verify(capsule, options) {
  const patch = join(newFolder('patch'), 'fix.patch');
  const note = `diff --git a/note b/note\nnew file mode 100644\n--- /dev/null\n+++ b/note\n@@ -0,0 +1 @@\n+${patch}\n`;
  writeFileSync(patch, readFileSync(TRUE_FIX, 'utf8') + note);
  return twin(['verify', capsule, '--patch', patch], options);
}
