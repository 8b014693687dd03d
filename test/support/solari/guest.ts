import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { programMounts } from '../../../src/backends/local/host-view.js';
import { scratch, writeFiles } from '../twin.js';

const env = { PATH: '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' };
const folders = ['tmp', 'run', 'root', 'opt', 'var/tmp', 'var/lib', 'sys/fs/cgroup'];

/**
 * Stands in for a microVM: the host's programs on a disk of its own, in namespaces of its own, with a true
 * root and no network. Without `hasNode` its Node is too old for twin, as Solari's is.
 */
export async function startGuest({ hasNode }) {
  const disk = writeFiles(scratch(), {
    'etc/passwd': 'root:x:0:0::/root:/bin/sh\n',
    'etc/group': 'root:x:0:\n',
    'etc/shadow': 'root:only-for-root:::::::\n',
    'etc/os-release': readFileSync('/etc/os-release'),
    vmstat: 'oom_kill 0\n',
    'old-node': '#!/bin/sh\n',
  });
  for (const folder of folders) mkdirSync(join(disk, folder), { recursive: true });
  for (const path of ['.', 'old-node']) chmodSync(join(disk, path), 0o755);
  chmodSync(join(disk, 'etc/shadow'), 0o600);
  const nodes = hasNode ? [] : ['/usr/bin/node', '/usr/local/bin/node'].filter((path) => existsSync(path));
  const sandbox = spawn(
    'bwrap',
    [
      ...['--unshare-pid', '--unshare-net', '--unshare-ipc', '--unshare-uts', '--die-with-parent'],
      ...['--bind', disk, '/', ...programMounts(), '--proc', '/proc', '--dev', '/dev'],
      ...['--ro-bind', join(disk, 'vmstat'), '/proc/vmstat'],
      ...nodes.flatMap((path) => ['--ro-bind', join(disk, 'old-node'), path]),
      ...['--info-fd', '3', 'sh', '-c', 'echo; exec sleep infinity'],
    ],
    { env, stdio: ['ignore', 'pipe', 'inherit', 'pipe'] },
  );
  const ended = once(sandbox, 'close');
  let info = '';
  sandbox.stdio[3].on('data', (chunk) => {
    info += chunk;
  });
  await Promise.race([Promise.all([once(sandbox.stdout, 'data'), once(sandbox.stdio[3], 'end')]), ended]);
  if (sandbox.exitCode !== null) throw new Error('The Solari stand-in needs root and bubblewrap.');
  const init = JSON.parse(info)['child-pid'];
  const enter = (namespaces, argv) =>
    spawn('nsenter', ['--target', init, ...namespaces, '--', ...argv], { env, detached: true });
  return {
    disk,
    run: (argv) => enter(['--mount', '--pid', '--net', '--ipc', '--uts', '--root', '--wd'], argv),
    /** A program of the host's on the guest's network. */
    runOnNetwork: (argv) => enter(['--net'], argv),
    /** The kernel's count, which the stand-in keeps so that no test has to exhaust the host. */
    countMemoryKill: () => writeFileSync(join(disk, 'vmstat'), 'oom_kill 1\n'),
    async stop() {
      if (sandbox.exitCode === null) process.kill(init, 'SIGKILL');
      await ended;
      rmSync(disk, { recursive: true, force: true });
    },
  };
}
