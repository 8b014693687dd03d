// Makes a stock system into a machine, and then becomes its agent.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync, writeSync } from 'node:fs';
import { connect } from 'node:net';
import { hostname } from 'node:os';
import { setImmediate as afterEvents, setTimeout as sleep } from 'node:timers/promises';
import { guestPaths, systemPath } from '../../support/guest-paths.js';
import { installedZone } from '../../support/zone-names.js';
import { cpusIn } from '../cpu-list.js';
import { readControlFile } from '../guest/inside/control-group.js';
import { resolverSettings, runtimeFolder } from '../guest/protocol.js';
import { type BootSettings, bootComplaints } from './boot-settings.js';

/** A policy controller may need this long to notice a new machine. */
const closingMs = 5000;
const answerMs = 250;

const settings: BootSettings = JSON.parse(process.argv.pop() ?? '');
const closed = Promise.all((settings.mustNotReach ?? []).map(untilUnreachable));
writeSystemFiles(installedZone(settings.timeZone));
if (settings.cpus) useOnlyCpus(settings.cpus);
if (settings.processes) endAtProcesses(settings.processes);
closed.then(() => {
  require(`${runtimeFolder}/agent.cjs`);
  if (!settings.silenceMs) return;
  const timer = setTimeout(() => process.exit(), settings.silenceMs);
  process.stdin.on('data', () => timer.refresh());
});

function writeSystemFiles(timeZone: string): void {
  rmSync('/etc/localtime', { force: true });
  symlinkSync(`/usr/share/zoneinfo/${timeZone}`, '/etc/localtime');
  rewrite('/etc/timezone', () => `${timeZone}\n`);
  rewrite('/etc/resolv.conf', () => resolverSettings);
  rewrite(
    '/etc/hosts',
    () => `127.0.0.1 localhost ${hostname()}\n::1 localhost ip6-localhost ip6-loopback\n`,
  );
  // Java takes the home folder from here, not from HOME.
  rewrite('/etc/passwd', (users) => withSecondUser(users).replace(':/root:', `:${guestPaths.home}:`));
}

/** PostgreSQL looks up the name of the user that `twin-unprivileged` gives it. */
function withSecondUser(users: string): string {
  if (/^[^:\n]*:[^:\n]*:1000:/m.test(users)) return users;
  return `${users.trimEnd()}\ntwin:x:1000:1000:twin:${guestPaths.home}:/bin/sh\n`;
}

function rewrite(path: string, edit: (text: string) => string): void {
  try {
    writeFileSync(path, edit(readFileSync(path, { encoding: 'utf8', flag: 'a+' })));
  } catch {
    // An engine may mount the file read-only. The agent does without it.
  }
}

function useOnlyCpus(count: number): void {
  const list = cpusIn(readFileSync('/proc/self/status', 'utf8'), count);
  if (list)
    spawnSync('taskset', ['-apc', list, String(process.pid)], { env: { PATH: systemPath.join(':') } });
}

function endAtProcesses(limit: number): void {
  setInterval(() => {
    if ((Number(readControlFile('pids', 'pids.current')) || visibleThreads()) >= limit)
      end(bootComplaints.processes);
  }, 200).unref();
}

/** For a machine that has no control group. */
function visibleThreads(): number {
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return pids.reduce((sum, pid) => sum + threadsOf(pid), 0);
}

function threadsOf(pid: string): number {
  try {
    return readdirSync(`/proc/${pid}/task`).length;
  } catch {
    return 0;
  }
}

async function untilUnreachable(address: string): Promise<void> {
  const complaint = `${bootComplaints.openNetwork} to ${address}`;
  const { hostname: host, port } = new URL(`tcp://${address}`);
  for (const giveUpAt = Date.now() + closingMs; Date.now() < giveUpAt; await sleep(answerMs)) {
    const socket = connect(Number(port), host.replace(/[[\]]/g, '')).unref();
    const reached = await new Promise((resolve) => {
      socket.on('connect', () => resolve(true)).on('error', () => resolve(false));
      sleep(answerMs).then(() => afterEvents(false).then(resolve));
    });
    // Silence may only be a slow answer, so that connection is still watched.
    if (!reached) return void socket.on('connect', () => end(complaint));
    socket.destroy();
  }
  end(complaint);
}

function end(complaint: string): never {
  writeSync(2, `${complaint}\n`);
  process.exit(1);
}
