// A warm verify on Docker against three bare runs, and 20 verifies at once on a single-node cluster.
// It starts its own engine and cluster, so it needs root and what scripts/test-system installs.
//   npm run build && node bench/backends.mjs [docker] [podman] [kubernetes]
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { startCluster, startEngine } from '../test/system/containers/support/services.mjs';

const rounds = 5;
const atOnce = Number(process.env.VERIFIES ?? 20);
const root = fileURLToPath(new URL('..', import.meta.url));
const example = join(root, 'examples/due-date');
const scratch = mkdtempSync(join(tmpdir(), 'twin-bench-'));
const project = join(scratch, 'project');
const run = execa({ cwd: project, env: { TZ: 'America/New_York', TWIN_HOME: join(scratch, 'home') } });
const twin = (args, env = {}) => run(process.execPath, [join(root, 'dist/twin.js'), ...args], { env });
let patches = 0;

try {
  cpSync(join(example, 'project'), project, { recursive: true });
  await run`git init -q`;
  await run`git add -A`;
  await run`git -c user.name=twin -c user.email=twin@example.com -c commit.gpgsign=false commit -qm Start`;
  await run`npm ci`;
  await twin(['capture', '--yes', '--out', join(scratch, 'capsule.json'), '--', 'npm', 'test']);
  await run('git', ['apply', join(example, 'true-fix.patch')]);
  console.log(`${availableParallelism()} cores; medians of ${rounds}`);
  for (const kind of process.argv.length > 2 ? process.argv.slice(2) : ['docker', 'kubernetes']) {
    const folder = join(scratch, kind);
    mkdirSync(folder);
    const service = await (kind === 'kubernetes' ? startCluster(folder) : startEngine(kind, folder));
    await measure(kind, service.env).finally(service.stop);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}

async function measure(kind, env) {
  row(`${kind}: first verify`, await timed(() => verify(env)));
  const [bare, warm] = [[], []];
  for (let round = 0; round < rounds; round++) {
    bare.push(await timed(threeBareRuns));
    warm.push(await timed(() => verify(env)));
  }
  const target = kind === 'docker' ? ' (target: 2)' : '';
  row('three bare runs', median(bare));
  row(`${kind}: warm verify`, median(warm), `${(median(warm) / median(bare)).toFixed(2)}x bare${target}`);
  if (kind !== 'kubernetes') return;
  // One node has room for few pods, so the others queue.
  const patient = { ...env, TWIN_POD_START_SECONDS: '3600' };
  const all = await timed(async () => {
    const results = await Promise.allSettled(Array.from({ length: atOnce }, () => verify(patient)));
    const failure = results.find(({ status }) => status === 'rejected');
    if (failure) throw failure.reason;
  });
  row(`${kind}: ${atOnce} verifies at once`, all, `all FIXED; ${Math.round((3600 * atOnce) / all)} an hour`);
}

async function threeBareRuns() {
  for (let attempt = 0; attempt < 3; attempt++) await run`npm test`;
}

/** Each patch differs, as a real one would. Rejects unless the verdict is FIXED. */
function verify(env) {
  const patch = join(scratch, `${++patches}.patch`);
  const note = `diff --git a/note b/note\nnew file mode 100644\n--- /dev/null\n+++ b/note\n@@ -0,0 +1 @@\n+${patches}\n`;
  writeFileSync(patch, readFileSync(join(example, 'true-fix.patch'), 'utf8') + note);
  return twin(['verify', join(scratch, 'capsule.json'), '--patch', patch], env);
}

async function timed(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

function row(name, seconds, remark = '') {
  console.log(`${name.padEnd(36)}${seconds.toFixed(2).padStart(8)} s  ${remark}`);
}
