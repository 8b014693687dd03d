import { mkdirSync, readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { listFolder } from '../../../src/support/json-file.js';
import { buggy, captureIn, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { hostToolchains } from '../../support/cases.js';
import { npm } from '../../support/install.js';
import { eventually, processesWith, unique } from '../../support/machines.js';
import { npmRegistry } from '../../support/npm-registry.js';
import { commitAll, patchFor, scratch, twin } from '../../support/twin.js';

/** A cache with no layers. It borrows Node and npm from the shared one, to save copying them. */
async function newHome() {
  const versions = { node: process.versions.node, npm: (await execa('npm', ['--version'])).stdout };
  const home = scratch();
  mkdirSync(join(home, 'cache/supplies'), { recursive: true });
  for (const bin of (await hostToolchains(versions)).PATH.split(':').slice(0, 2))
    symlinkSync(dirname(bin), join(home, 'cache/supplies', basename(dirname(bin))));
  return home;
}

/** A bug with one dependency, from a registry of its own. */
async function stageBug() {
  const registry = await npmRegistry({ '@own/left@1.0.0': { files: { 'index.js': '' } } });
  const cwd = await makeBugRepo({
    'package.json': JSON.stringify({ dependencies: { '@own/left': '1.0.0' } }),
    '.npmrc': `@own:registry=${registry.url}\n`,
    '.gitignore': 'node_modules\n',
    'day.js': `require('@own/left');\n${buggy}`,
  });
  await npm(cwd, 'install', `--cache=${scratch()}`);
  await commitAll(cwd);
  const [capsule, patch] = [
    await captureIn(cwd),
    await patchFor(cwd, { 'day.js': `require('@own/left');\n${mended}` }),
  ];
  const env = { TWIN_HOME: await newHome(), TMPDIR: scratch() };
  return { registry, args: ['verify', capsule, '--patch', patch, '--attempts', '2'], options: { cwd, env } };
}

async function expectNothingLeft({ TWIN_HOME: home, TMPDIR: temporary }) {
  const inCache = (...parts) => listFolder(join(home, 'cache', ...parts));
  await eventually(() => processesWith(home)).toEqual([]);
  expect([...readdirSync(temporary), ...inCache('trees'), ...inCache('local/leases')]).toEqual([]);
  expect(inCache('building').flatMap((name) => inCache('building', name))).toEqual([]);
  expect(inCache('local/folders')).toHaveLength(inCache('local/layers').length);
  expect(inCache('local/trash')).toEqual([]);
}

test.each(['SIGKILL', 'SIGINT'])('%s at each step leaves nothing, and the next run works', async (signal) => {
  const { args, options } = await stageBug();
  const mark = unique();
  // A layer that was cut short would lack the file.
  const layered = ['--setup', `sleep 0.5; touch ../${mark}`, '--before', `sleep 0.3; test -e ../${mark}`];
  const reached = new Set();
  let result: unknown;
  for (let stopped = true; stopped; ) {
    const child = twin([...args, ...layered], options);
    stopped = false;
    for await (const line of createInterface(child.stderr)) {
      if (stopped || reached.has(line) || !line.startsWith('…')) continue;
      reached.add(line);
      await sleep(30);
      child.kill(signal);
      stopped = true;
    }
    result = await child;
    expect(result.stdout).toMatch(/^$|\nFIXED: /);
    await eventually(() => processesWith(mark)).toEqual([]);
    // The next run would wait ten seconds for a killed one's lock to expire.
    const building = join(options.env.TWIN_HOME, 'cache/building');
    for (const name of listFolder(building)) utimesSync(join(building, name), 1, 1);
  }
  expect([...reached].join('\n')).toMatch(/install dependencies.*check out.*baseline.*fix/s);
  expect(result.exitCode).toBe(0);
  await expectNothingLeft(options.env);
});

test('a registry that stalls or fails is INCONCLUSIVE, and the next run works', async () => {
  const { registry, args, options } = await stageBug();
  registry.faults.answer = (response) => response.writeHead(404).end();
  const { outcome, steps } = await reportOf(args, options);
  expect([outcome, steps.at(-1).outputTail]).toEqual(['inconclusive', expect.stringContaining('404')]);

  const impatient = { ...options, env: { ...options.env, TWIN_STALL_SECONDS: '3' } };
  for (const stall of [() => {}, (response) => response.writeHead(200).write('\x1f')]) {
    registry.faults.answer = stall;
    const { outcome, reason } = await reportOf(args, impatient);
    expect([outcome, reason.message]).toEqual([
      'inconclusive',
      expect.stringMatching(/waited 3 s for a registry/),
    ]);
  }

  registry.faults.answer = null;
  const quiet = await reportOf([...args, '--setup', 'sleep 5'], impatient);
  expect(quiet.outcome).toBe('fixed');
  await expectNothingLeft(options.env);
});

test('eight processes on one empty cache install once, and each gets its own verdict', async () => {
  const { registry, args, options } = await stageBug();
  const wrong = args.with(3, await patchFor(options.cwd, { 'README.md': 'Mended.\n' }));
  registry.requests.length = 0;
  const reports = await Promise.all(
    Array.from({ length: 8 }, (_, at) => reportOf(at % 2 ? wrong : args, options)),
  );
  expect(reports.map(({ outcome }) => outcome)).toEqual(Array(4).fill(['fixed', 'still-failing']).flat());
  expect(registry.requests.filter((url) => url.endsWith('.tgz'))).toHaveLength(1);
  await expectNothingLeft(options.env);
});

test('a fix that runs away is INCONCLUSIVE and is stopped, and the next run works', async () => {
  const cwd = await makeBugRepo({ 'check.sh': 'node day.test.js\n' });
  const capsule = await captureIn(cwd, { argv: ['sh', 'check.sh'] });
  const mark = unique();
  const env = { TWIN_MAX_PROCESSES: '100', TWIN_MAX_MEMORY_MB: '300', TWIN_MAX_OUTPUT_MB: '2' };
  const verify = async (runaway) => {
    const patch = await patchFor(cwd, { 'day.js': mended, 'check.sh': `${runaway}\nnode day.test.js\n` });
    return reportOf(['verify', capsule, '--patch', patch, '--attempts', '1'], { cwd, env });
  };
  for (const [limit, runaway] of Object.entries({
    processes: `sh -c 'f() { [ $1 = 0 ] && sleep 200 || { f $(($1 - 1)) & f $(($1 - 1)) & wait; }; }; f 6' ${mark}`,
    memory: `node -e 'const held = Buffer.alloc(400e6, 1); setTimeout(() => held, 200e3)' ${mark}`,
    output: `yes ${mark}`,
  })) {
    const { outcome, reason } = await verify(runaway);
    expect([outcome, reason?.message]).toEqual([
      'inconclusive',
      expect.stringContaining(`limit on ${limit}`),
    ]);
    expect(processesWith(mark)).toEqual([]);
  }
  expect((await verify(':')).outcome).toBe('fixed');
});
