import { beforeAll, describe, expect, test, vi } from 'vitest';
import { offline } from '../../../src/backends/backend.js';
import { openBackend } from '../../../src/backends/index.js';
import { providerOf } from '../../../src/ecosystems/toolchains.js';
import { guestPaths, systemPath } from '../../../src/support/guest-paths.js';
import { clockEnv, provideClock, provideLocales } from '../../../src/toolchains/system/index.js';
import { publicRegistries } from '../../support/registries.js';
import { sharedHome } from '../../support/twin.js';

const START = new Date('2024-02-29T23:00:00Z');
const java = `class Probe { public static void main(String[] args) throws Exception {
  Thread.sleep(100);
  System.out.print(System.currentTimeMillis());
} }`;
const python =
  'import threading, time; time.sleep(0.1); threading.Event().wait(0.1); print(time.time() * 1000)';

beforeAll(() => {
  vi.stubEnv('TWIN_HOME', sharedHome);
});

describe.each([
  ['the host', true],
  ['conda-forge', false],
])('from %s', (_, runsHostPrograms) => {
  /** Runs each command on a machine with Python, Java and the supply, and gives their outputs. */
  async function outputsWith(provide, env, commands) {
    const backend = await openBackend('local');
    const context = { system: await backend.system(), registries: publicRegistries };
    const parts = [
      await (await providerOf('python')).provide('python', '3.12.15', context),
      await (await providerOf('java')).provide('java', '21.0.10', context),
      await provide({ ...context, system: { ...context.system, runsHostPrograms } }),
    ];
    const layers = parts.flatMap((part) => part.layers);
    const PATH = [...parts.flatMap((part) => part.path ?? []), ...systemPath].join(':');
    const machine = await backend.fork({ layers, network: offline, purpose: 'attempt', runId: 'supplies' });
    try {
      await machine.upload({ files: [{ path: '/tmp/Probe.java', content: java }] });
      const outputs = [];
      for (const argv of commands) {
        const chunks = [];
        const variables = Object.assign({ PATH }, ...parts.map((part) => part.env), env());
        await machine.run({
          argv,
          cwd: '/tmp',
          env: variables,
          timeoutMs: 120_000,
          onOutput: (chunk) => chunks.push(chunk),
        });
        outputs.push(Buffer.concat(chunks).toString().trim());
      }
      return { outputs, notes: parts.at(-1).notes };
    } finally {
      await machine.stop();
    }
  }

  test('the clock starts at the given time in any zone, and sleeps still end', async () => {
    const { outputs } = await outputsWith(
      provideClock,
      () => ({ ...clockEnv(START), TZ: 'Asia/Kathmandu' }),
      [
        [guestPaths.node, '-e', 'setTimeout(() => console.log(Date.now()), 100)'],
        ['python3', '-c', python],
        ['java', 'Probe.java'],
      ],
    );
    const isJustAfterStart = (output) => Number(output) > +START && Number(output) < +START + 130_000;
    expect(outputs.filter((output) => !isJustAfterStart(output))).toEqual([]);
  });

  test('an OS locale works, and an unknown one is a note', async () => {
    const { outputs, notes } = await outputsWith(
      (context) => provideLocales(['tr_TR.UTF-8', 'xx_YY.UTF-8'], context),
      () => ({ LANG: 'tr_TR.UTF-8' }),
      [
        ['date', '-d', '2024-02-01', '+%B'],
        ['python3', '-c', 'import locale; locale.setlocale(locale.LC_ALL, ""); print(locale.str(1.5))'],
      ],
    );
    expect(outputs).toEqual(['Şubat', '1,5']);
    expect(notes).toEqual([expect.stringContaining('xx_YY.UTF-8 is missing')]);
  });
});
