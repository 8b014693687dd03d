import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import { listFolder } from '../../support/json-file.js';
import { ownProcessLimit } from '../../support/processes.js';
import type { SuppliedLayer } from '../backend.js';
import { runtimeFolder } from '../guest/protocol.js';
import { agentCommand } from '../guest/runtime.js';
import { type Limits, megabyte } from '../limits.js';
import { privateFiles, privateFolders, programMounts } from './host-view.js';
import { hostname } from './system-folder.js';
import { machineOwner } from './user.js';

/** The descriptors that a sandbox is started with, after the standard three. */
export const fds = { arguments: 3, info: 4, seccomp: 5, listener: 6 } as const;

/** Who mounts the overlay: `mount` in a user namespace, or bubblewrap 0.11 and later. */
export type Mounter = 'mount' | 'bubblewrap';

export interface Plan {
  bubblewrap: string;
  mounter: Mounter;
  systemFolder: string;
  /** Holds `id` and `below`. */
  folders: string;
  id: string;
  /** Bottom first. */
  below: string[];
  supplies: SuppliedLayer[];
  timeZone: string;
  superuser: boolean;
  cpuList: string | undefined;
  limits: Limits;
  keepable: boolean;
}

interface CommandLine {
  argv: string[];
  /** Passed on a descriptor, so that the machine cannot read them in `/proc`. */
  sandboxArguments: string[];
}

// `volatile` spares every stop a flush of the whole file system. Relative paths need no escaping.
const mountScript =
  'cd "$1" && mount -n -i -c -t overlay -o "$2,userxattr,volatile" overlay "$3" && shift 3 && cd / && unset PATH PWD OLDPWD && exec "$@"';

export function commandLine(plan: Plan): CommandLine {
  // Root's home may be closed to the machine's user, so root first mounts what is needed somewhere open.
  const staged: string[] = [];
  const reach = (path: string, how = '--ro-bind'): string => {
    if (machineOwner === null || path.startsWith('/usr/bin/')) return path;
    staged.push(how, path, `/host/${staged.length}`);
    return `/host/${staged.length - 3}`;
  };
  const folders = reach(plan.folders, '--bind');
  const lowers = plan.below.length > 0 ? plan.below.map((folder) => `${folder}/upper`) : [`${plan.id}/empty`];
  const [upper, work, merged] = [`${plan.id}/upper`, `${plan.id}/work`, `${plan.id}/empty`];
  const overlay =
    plan.mounter === 'mount'
      ? ['--bind', join(folders, merged), '/tmp']
      : [
          ...lowers.flatMap((lower) => ['--overlay-src', join(folders, lower)]),
          ...['--overlay', join(folders, upper), join(folders, work), '/tmp'],
        ];
  const mountOptions = `lowerdir=${lowers.toReversed().join(':')},upperdir=${upper},workdir=${work}`;
  const sandboxArguments = [...isolation(plan), ...overlay, ...fileSystem(plan, reach)];
  const sandbox = [
    ...(plan.mounter === 'mount'
      ? ['unshare', '-Urm', 'sh', '-c', mountScript, 'sh', folders, mountOptions, merged]
      : []),
    ...[reach(plan.bubblewrap), '--args', String(fds.arguments)],
    // The watchdog acts at the limit. This is the wall behind it.
    ...[
      '/usr/bin/prlimit',
      `--nproc=${Math.min(plan.limits.processes * 2, ownProcessLimit())}`,
      '--core=0',
      '--',
    ],
    ...agentCommand,
    ...(plan.keepable ? [String(fds.listener)] : []),
  ];
  const pinned = plan.cpuList ? ['taskset', '-c', plan.cpuList] : [];
  return { sandboxArguments, argv: [...pinned, ...dropRoot(plan, staged), ...sandbox] };
}

function dropRoot(plan: Plan, staged: string[]): string[] {
  if (machineOwner === null) return [];
  return [
    ...[plan.bubblewrap, ...lifetime(plan), ...programMounts(), '--dir', '/host', ...staged],
    ...['--bind', '/proc', '/proc', '--dev-bind', '/dev', '/dev', '--dir', '/tmp', '--chdir', '/'],
    ...['setpriv', `--reuid=${machineOwner}`, `--regid=${machineOwner}`, '--clear-groups', '--inh-caps=-all'],
  ];
}

function isolation(plan: Plan): string[] {
  return [
    ...['--unshare-all', '--unshare-user', '--uid', '0', '--gid', '0', '--hostname', hostname],
    // Good inside the machine's own namespaces only: for port 53, and for `twin-unprivileged`.
    ...['--cap-drop', 'ALL', '--cap-add', 'CAP_NET_BIND_SERVICE', '--cap-add', 'CAP_SETFCAP'],
    // These reach only the files of the machine's own user, which can change their modes anyway.
    ...(plan.superuser ? ['--cap-add', 'CAP_DAC_OVERRIDE', '--cap-add', 'CAP_FOWNER'] : []),
    ...['--new-session', '--clearenv', '--chdir', '/', ...lifetime(plan)],
    ...['--seccomp', String(fds.seccomp), '--info-fd', String(fds.info)],
  ];
}

/** A machine that may be kept ends when its agent loses the stream, unless it has been kept by then. */
function lifetime(plan: Plan): string[] {
  return plan.keepable ? [] : ['--die-with-parent'];
}

function fileSystem(plan: Plan, reach: (path: string) => string): string[] {
  const system = reach(plan.systemFolder);
  const scratch = (path: string, bytes: number): string[] => [
    '--perms',
    '1777',
    '--size',
    String(bytes),
    '--tmpfs',
    path,
  ];
  const scratchBytes = Math.max(megabyte, Math.floor(plan.limits.memoryBytes / 8));
  return [
    ...programMounts(),
    ...privateFolders().flatMap((path) => ['--tmpfs', path, '--remount-ro', path]),
    ...['--proc', '/proc'],
    ...['/proc/cmdline', '/proc/keys', ...privateFiles()]
      .filter((path) => existsSync(path))
      .flatMap((path) => ['--ro-bind', join(system, 'empty'), path]),
    ...['--dev', '/dev', ...scratch('/dev/shm', scratchBytes), '--remount-ro', '/dev'],
    ...[...scratch('/run', scratchBytes), '--perms', '1777', '--dir', '/run/tmp'],
    ...['--symlink', '/run', '/var/run', '--symlink', '/run/tmp', '/var/tmp', '--dir', '/run/postgresql'],
    ...['--ro-bind', system, runtimeFolder, '--ro-bind', reach(process.execPath), guestPaths.node],
    ...listFolder(join(plan.systemFolder, 'etc')).flatMap((name) => [
      '--symlink',
      `${runtimeFolder}/etc/${name}`,
      `/etc/${name}`,
    ]),
    ...['--symlink', `/usr/share/zoneinfo/${plan.timeZone}`, '/etc/localtime'],
    ...['--symlink', '/proc/self/mounts', '/etc/mtab'],
    ...plan.supplies.flatMap(({ hostPath, guestPath }) => ['--ro-bind', reach(hostPath), guestPath]),
    ...['--remount-ro', '/'],
  ];
}
