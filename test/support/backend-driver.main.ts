// Uses the local backend from a process of its own: as another user, or to be killed.
//   driver <step>...   where a step is `build:<key>:<script>` or `run:<key or nothing>:<script>`
// With DIE_AFTER_MS, it is killed that long after it asks for its last machine.
import { offline } from '../../src/backends/backend.js';
import { createLocalBackend } from '../../src/backends/local/index.js';
import { explain } from '../../src/support/errors.js';
import { guestPaths, systemPath } from '../../src/support/guest-paths.js';

try {
  const backend = createLocalBackend();
  for (const step of process.argv.slice(2)) {
    const [, action, key, script] = /^(\w+):(\w*):(.*)$/s.exec(step);
    const layers = action === 'run' && key ? [{ kind: 'built', key }] : [];
    const hostPath = process.env.SUPPLY;
    if (hostPath) layers.push({ kind: 'supplied', key: hostPath, hostPath, guestPath: '/opt/twin/kit' });
    const dieAfterMs = step === process.argv.at(-1) && process.env.DIE_AFTER_MS;
    if (dieAfterMs) setTimeout(() => process.kill(process.pid, 'SIGKILL'), Number(dieAfterMs));
    const machine = await backend.fork({ layers, network: offline, purpose: 'build', runId: 'driver' });
    try {
      const { exceeded } = await machine.run({
        argv: ['sh', '-c', script],
        cwd: guestPaths.repo,
        env: { PATH: systemPath.join(':') },
        timeoutMs: 120_000,
        onOutput: (chunk) => process.stdout.write(chunk),
      });
      if (exceeded) console.log(`exceeded ${exceeded}`);
      if (action === 'build') await machine.commit(key, { title: key, notes: [] });
    } finally {
      await machine.stop();
    }
  }
} catch (error) {
  console.log(`${error.code}: ${explain(error)}`);
  process.exitCode = 1;
}
