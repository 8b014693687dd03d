import { createRequire } from 'node:module';
import { guestPaths } from '../../support/guest-paths.js';
import { builtFile } from '../../support/package.js';
import type { GuestSystem } from '../backend.js';
import { runtimeFolder } from './protocol.js';

export { resolverSettings } from './protocol.js';

// All that a machine needs from twin. A backend puts these in `runtimeFolder`:
//   - a Node 20 or later for the machine's CPU, at `guestPaths.node`;
//   - `runtimeFiles`.
// The machine itself brings `sh`, `mkfifo`, `/proc`, and a writable `/tmp` and `/dev/shm`. For twin to
// learn which hosts an offline command wanted, it also needs `resolverSettings` and the right to use port 53.

/** Serves the host on standard input and output. The machine should end when this does. */
export const agentCommand = [guestPaths.node, `${runtimeFolder}/agent.cjs`];

/** Run in a kept machine, this gives another stream to its agent. */
export const attachCommand = [...agentCommand, 'attach'];

/** A file for `runtimeFolder`: a copy of a host file, or content that is made on demand. */
type RuntimeFile = { name: string; mode: number } & ({ hostPath: string } | { content(): Promise<string> });

// The same user under another number: it gains nothing, and keeps its files.
const unprivileged = `#!/bin/sh
# Runs a command that refuses to run as root, such as PostgreSQL.
[ "$(id -u)" = 0 ] || exec "$@"
export USER=twin LOGNAME=twin
exec unshare --user --map-user=1000 --map-group=1000 -- "$@"
`;

/** The npm package whose `pty.node` terminals need. Only the host's own is installed with twin. */
export function ptyPackage(arch: GuestSystem['arch']): string {
  return `@lydell/node-pty-linux-${arch}`;
}

export function installedPtyAddon(arch: GuestSystem['arch']): string {
  const wrapper = createRequire(import.meta.url).resolve('@lydell/node-pty');
  return createRequire(wrapper).resolve(`${ptyPackage(arch)}/pty.node`);
}

export function runtimeFiles(ptyAddon: string): RuntimeFile[] {
  return [
    { name: 'agent.cjs', mode: 0o644, hostPath: builtFile('guest/agent.cjs') },
    { name: 'archive.cjs', mode: 0o644, hostPath: builtFile('guest/archive.cjs') },
    { name: 'screen.cjs', mode: 0o644, hostPath: builtFile('guest/screen.cjs') },
    { name: 'pty.node', mode: 0o644, hostPath: ptyAddon },
    { name: 'bin/twin-unprivileged', mode: 0o755, content: async () => unprivileged },
    {
      name: 'ca.pem',
      mode: 0o644,
      content: async () => (await import('../../support/network/ca-bundle.js')).caBundle(),
    },
  ];
}
