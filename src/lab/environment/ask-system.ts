import { statSync } from 'node:fs';
import { type GuestSystem, offline } from '../../backends/backend.js';
import { Collector } from '../../support/collector.js';
import { systemPath } from '../../support/guest-paths.js';
import { baseStack, type Layers } from './stack.js';

/** What shell text prints on a machine with nothing added. The answer is kept until that system changes. */
export async function askSystem(layers: Layers, system: GuestSystem, script: string): Promise<string> {
  const installs = system.runsHostPrograms ? [...systemPath, '/etc/ld.so.cache'] : [];
  const { record } = await layers.add(baseStack(system, []), {
    title: "look at the machine's system",
    inputs: [script, installs.map((path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs)],
    network: offline,
    async fill(machine) {
      const output = new Collector(500);
      const env = { PATH: systemPath.join(':') };
      await machine.run({
        argv: ['sh', '-c', script],
        cwd: '/',
        env,
        timeoutMs: 60_000,
        onOutput: output.add,
      });
      return { data: { answer: output.text() } };
    },
  });
  return record.data?.answer ?? '';
}
