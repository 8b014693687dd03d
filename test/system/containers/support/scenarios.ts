import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { openBackend } from '../../../../src/backends/index.js';
import { backendContract } from '../../../support/backend-contract.js';
import { captureIn, reportOf } from '../../../support/bug.js';
import { buildLayer, built, eventually, fork, node, sh } from '../../../support/machines.js';
import { checkout, commitAll, makeRepo, patchFor, scratch, sharedHome, twin } from '../../../support/twin.js';
import { images } from './downloads.mjs';

/** A home with no layers or machines, and with the downloads that other suites have made. */
export function freshHome() {
  const home = scratch();
  mkdirSync(join(home, 'cache'));
  for (const name of ['supplies', 'building', 'conda', 'sizes']) {
    mkdirSync(join(sharedHome, 'cache', name), { recursive: true });
    symlinkSync(join(sharedHome, 'cache', name), join(home, 'cache', name));
  }
  return home;
}

/** The backend of `process.env`, with these variables changed until the test ends. */
export function backendWith(env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => {
    vi.unstubAllEnvs();
  });
  return openBackend();
}

/** Options that lead the command line to the backend of `process.env`. */
export function settings(cwd, env = {}) {
  const { TWIN_HOME, TWIN_BACKEND } = process.env;
  return { cwd, env: { TWIN_HOME, TWIN_BACKEND, ...env } };
}

/** A bug that needs no toolchain, and a patch for each way that its test can be made to go. */
export async function shellBug(options = []) {
  const repo = await makeRepo({
    'check.sh': '. ./lib.sh\n',
    'lib.sh': 'echo "Error: wrong total"; exit 1\n',
  });
  const capsule = await captureIn(repo, { argv: ['sh', 'check.sh'], options });
  const patchTo = (script) => patchFor(repo, { 'lib.sh': `${script}\n` });
  const verifying = async (script) => ['verify', capsule, '--attempts=1', '--patch', await patchTo(script)];
  return { repo, capsule, patchTo, verifying };
}

/**
 * What Docker, Podman and Kubernetes must all do, with `process.env` leading to the service.
 * `detour()` answers another way to it and a function that cuts that way; `running()` asks the service itself.
 */
export function containerScenarios(name, { detour, running }) {
  backendContract(name, () => openBackend());

  describe(`${name}: machines`, () => {
    test('has no capabilities, and sees no more CPUs than it was given', async () => {
      const machine = await fork(await openBackend(), { cpus: 1 });
      const { output } = await sh(
        machine,
        'grep -E "^(Cap(Eff|Bnd)|NoNewPrivs|Seccomp):" /proc/self/status; nproc',
      );
      expect(output).toMatch(/^CapEff:\s0+\nCapBnd:\s0+\nNoNewPrivs:\s1\nSeccomp:\s2\n1\n$/);
    });

    test('only one that runs services has a second user, whose processes it can end', async () => {
      const backend = await openBackend();
      const refused = await sh(await fork(backend), 'twin-unprivileged id -u');
      expect(refused).toMatchObject({ exitCode: 1, output: expect.stringContaining('--before') });
      const script = `twin-unprivileged sh -c 'id -u; grep CapEff /proc/self/status; sleep 600 & echo $! >/tmp/pid'
        kill "$(cat /tmp/pid)"`;
      const served = await sh(await fork(backend, { runsServices: true }), script);
      expect(served).toMatchObject({ exitCode: 0, output: expect.stringMatching(/^1000\nCapEff:\s0+\n$/) });
    });

    test('brings git, zone data and Node to an image that has none, nor tar or bash', async () => {
      const machine = await fork(await backendWith({ TWIN_IMAGE: images.bare }), {
        timeZone: 'Asia/Kathmandu',
      });
      const script =
        'command -v tar bash node; git init -q && git status -sb; date +%z; TZ=Asia/Tokyo date +%z';
      expect((await sh(machine, script)).output).toMatch(/^## No commits yet on \w+\n\+0545\n\+0900\n$/);
      expect((await node(machine, 'console.log(new Date().getTimezoneOffset())')).output).toBe('-345\n');
    });

    test('a layer keeps links and modes, and what a leftover process was writing', async () => {
      const backend = await openBackend();
      const script = `echo 1 > a; ln a hard; ln -s a soft; mkdir -p empty locked; cp a locked; chmod 555 a locked
        while :; do echo 2 >> log; done & until [ -s log ]; do :; done`;
      const machine = await fork(backend, { layers: [built(await buildLayer(backend, script))] });
      const check = 'stat -c "%a %h" a; readlink soft; cat locked/a empty/../hard; sort -u log';
      expect((await sh(machine, check)).output).toBe('555 2\na\n1\n1\n2\n');
    });

    test("lists only this user's machines", async () => {
      const machine = await fork(await openBackend());
      const other = await backendWith({ TWIN_HOME: scratch() });
      expect((await other.list()).map(({ id }) => id)).not.toContain(machine.id);
    });
  });

  describe(`${name}: verdicts`, () => {
    let bug: Awaited<ReturnType<typeof shellBug>>;
    beforeAll(async () => {
      bug = await shellBug();
    });

    /** Resolves once the fix's attempt is under way. */
    async function startHanging(env) {
      const args = await bug.verifying('echo under" "way; sleep 600');
      const child = twin([...args, '--json', '--verbose'], settings(bug.repo, env));
      await new Promise((resolve, reject) => {
        child.stderr.on('data', (chunk) => String(chunk).includes('under way') && resolve());
        child.then(({ stdout, stderr }) => reject(new Error(stdout + stderr)));
      });
      expect(await running()).not.toEqual([]);
      return { child };
    }

    test('takes a real bug from capture to FIXED, by way of a kept machine', async () => {
      const example = join(checkout, 'examples/due-date');
      const repo = await makeRepo({});
      cpSync(join(example, 'project'), repo, { recursive: true });
      await commitAll(repo);
      await execa('npm', ['ci'], { cwd: repo });
      const capsule = await captureIn(repo);
      const options = settings(repo);
      onTestFinished(async () => {
        await twin(['stop'], options);
      });

      const replayed = await reportOf(['replay', capsule, '--attempts=1', '--keep'], options);
      expect(replayed, JSON.stringify(replayed)).toMatchObject({ verdict: 'reproduced', kept: true });
      const rerun = await twin(['exec', '--', 'node', '--test'], options);
      expect(rerun).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/fail 1/) });
      expect((await twin(['stop'], options)).stdout).toContain(replayed.machineId);

      const fix = join(example, 'true-fix.patch');
      const verified = await reportOf(['verify', capsule, '--attempts=1', '--patch', fix], options);
      expect(verified).toMatchObject({ outcome: 'fixed', exitCode: 0 });
      expect(verified.steps.find(({ title }) => title.includes('npm ci'))).toMatchObject({ cached: true });
      await eventually(running).toEqual([]);
    });

    test('a guest out of memory is INCONCLUSIVE, even when the command then exits 0', async () => {
      const args = await bug.verifying('tail /dev/zero; exit 0');
      const report = await reportOf(args, settings(bug.repo, { TWIN_MAX_MEMORY_MB: '200' }));
      expect(report).toMatchObject({ outcome: 'inconclusive', exitCode: 1 });
      expect(report.reason.message).toContain('memory');
      await eventually(running).toEqual([]);
    });

    test('a guest out of processes is INCONCLUSIVE', async () => {
      const args = await bug.verifying('(for n in $(seq 150); do sleep 30 & done); sleep 1; exit 0');
      const report = await reportOf(args, settings(bug.repo, { TWIN_MAX_PROCESSES: '100' }));
      expect(report.outcome).toBe('inconclusive');
      expect(report.reason.message).toContain('limit on processes');
    });

    test('a connection lost half-way is INCONCLUSIVE, and then the service is reported missing', async () => {
      const { env, cut } = await detour();
      const { child } = await startHanging(env);
      cut();
      const report = JSON.parse((await child).stdout);
      expect(report).toMatchObject({ outcome: 'inconclusive', reason: { code: 'machine-lost' } });
      await eventually(running).toEqual([]);

      const missing = await twin(['replay', bug.capsule], settings(bug.repo, env));
      expect(missing).toMatchObject({ exitCode: 1, stdout: '' });
      expect(missing.stderr).toMatch(/at \w+:\/\/127\.0\.0\.1:\d+ does not answer \(.*ECONNREFUSED/);
    });

    test('nothing runs on after twin is killed', async () => {
      const { child } = await startHanging();
      child.kill('SIGKILL');
      await child;
      await eventually(running).toEqual([]);
    });
  });
}
