// A machine on Solari is a cell: namespaces inside the sandbox, a user that is not its root, and a copy of
// a tree as /tmp. These are the scripts with which the sandbox's root makes and ends one. They need only
// what every Debian has. Root copies and deletes what a machine wrote only once that machine has ended.
import { posix } from 'node:path';
import { guestPaths, systemPath } from '../../support/guest-paths.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import type { SuppliedLayer } from '../backend.js';
import { machineLimits } from '../limits.js';

/** Only the sandbox's root may enter it. */
export const store = '/var/lib/twin';
export const emptyTree = 'empty';

const cell = `${store}/cell`;
const user = 60732;
const asUser = `setpriv --reuid=${user} --regid=${user} --clear-groups --no-new-privs`;

/** The cell's user copies `/etc`, and so gets none of root's secrets with it. */
export const prepareScript = `
mkdir -p ${store}/supplies ${store}/trees/${emptyTree} ${store}/etc
chmod 700 ${store}
chmod 1777 ${store}/trees/${emptyTree}
chown ${user}:${user} ${store}/trees/${emptyTree} ${store}/etc
cd ${store}/etc
${asUser} cp -RP /etc/. . 2>/dev/null || test -f passwd
rm -f resolv.conf hosts`;

/** Makes the parent folder itself, since GNU tar fails when another tar makes that at the same moment. */
export function unpackScript({ guestPath }: SuppliedLayer, into: string): string {
  const parent = posix.join(into, posix.dirname(guestPath));
  return `mkdir -p ${shellWord(parent)}; exec tar -xzf - -C ${into}`;
}

export function supplyFolder(name: string): string {
  return `${store}/supplies/${name}`;
}

export function copyScript(tree: string): string {
  return `
mkdir ${cell}; cd ${cell}
mkfifo in out
install -d -o ${user} -g ${user} opt
cp -a ../etc etc
cp -a ../trees/${tree} tmp`;
}

/**
 * Runs `argv` in the cell, joined to this script's input and output. It runs detached, because the service
 * does not say what becomes of a command whose socket closes.
 */
export function startScript(argv: string[], supplies: Map<string, SuppliedLayer>, superuser = false): string {
  const outside = 'unshare --mount --pid --fork --net --uts --ipc sh -ec "$0" || :; rm -f pid';
  return `
cd ${cell}
setsid ${shellCommand(['sh', '-c', outside, insideScript(argv, supplies, superuser)])} <in >out 2>log &
exec 3<&0
cat <&3 >in 2>/dev/null &
cat out
tail -c 1000 log >&2`;
}

/** The end of the cell's first process is the end of all its others. */
export function endScript(keepAs: string | undefined, dropTrees: string[]): string {
  return `
cd ${store}
if pid=$(cat cell/pid) && kill -KILL "$pid"; then while kill -0 "$pid"; do sleep 0.01; done; fi 2>/dev/null
${keepAs ? `rm -rf trees/${keepAs}; mv cell/tmp trees/${keepAs}` : ''}
rm -rf cell ${dropTrees.map((tree) => `trees/${tree}`).join(' ')}`;
}

export const markKeptScript = `: >${store}/kept`;

/** Succeeds when a machine was kept here and has ended since. */
export const hasEndedScript = `test -f ${store}/kept && test ! -f ${cell}/pid`;

/** Shell text that runs `argv` on the cell's network, where a kept machine's agent listens. */
export function besideCell(argv: string[]): string {
  return `exec nsenter --net --target "$(cat ${cell}/pid)" ${shellCommand(argv)}`;
}

function insideScript(argv: string[], supplies: Map<string, SuppliedLayer>, superuser: boolean): string {
  const shown = [...supplies].map(([name, { guestPath }]) => {
    const target = posix.join('opt', posix.relative(guestPaths.supplies, guestPath));
    return `show ${shellWord(supplyFolder(name) + guestPath)} ${shellWord(target)}`;
  });
  // The boot program acts at the limit on processes. This is the wall behind it.
  const confined = [
    `prlimit --nproc=${2 * machineLimits().processes} --core=0 ${asUser} unshare --user --map-root-user`,
    `setpriv --bounding-set=-all,+setfcap${superuser ? ',+dac_override,+fowner' : ''} --inh-caps=-all env -i PATH=${systemPath.join(':')}`,
  ];
  // The agent reads the count of out-of-memory kills from memory.events, and the sandbox's own serves.
  // Perl brings the loopback up, as the guest may have no `ip`.
  return `
read -r pid _ </proc/self/stat; echo "$pid" >pid
echo 500 >/proc/self/oom_score_adj
show() { if [ -d "$1" ]; then mkdir -p "$2"; else mkdir -p "\${2%/*}"; : >"$2"; fi; mount -n --bind "$1" "$2"; }
for path in ${guestPaths.supplies}/*; do show "$path" "opt/\${path##*/}"; done
${shown.join('\n')}
mount -n --rbind opt ${guestPaths.supplies}
mount -n --bind etc /etc
mount -n --bind tmp /tmp
for path in /run /var/tmp /dev/shm; do mount -n -t tmpfs -o nosuid,nodev tmpfs $path; done
mount -n -t tmpfs -o mode=755 tmpfs /sys/fs/cgroup
show /proc/vmstat /sys/fs/cgroup/memory.events
[ ! -d /dev/mqueue ] || mount -n -t mqueue mqueue /dev/mqueue
mount -n -t devpts -o newinstance,ptmxmode=666 devpts /dev/pts
mount -n -t proc proc /proc
mount -n -o remount,bind,ro /
echo twin >/proc/sys/kernel/hostname
echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
perl -e 'socket(S, 2, 2, 0) && ioctl(S, 0x8914, $up = pack("a16 s x22", "lo", 0x41)) or die "loopback: $!"'
cd /
${confined.join(' ')} ${shellCommand(argv)}
exit`;
}
