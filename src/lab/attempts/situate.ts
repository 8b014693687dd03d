import { LRUCache } from 'lru-cache';
import type { Machine } from '../../backends/backend.js';
import { type Check, type Setup, within } from '../../factors/setup.js';
import { guestPaths, systemPath } from '../../support/guest-paths.js';
import { keyOf } from '../../support/hash.js';
import type { Lab } from '../lab.js';

const TIMEOUT_MS = 10 * 60_000;

/** Where nothing has to be prepared, each machine of one system answers alike. */
const answers = new LRUCache<string, Check[]>({ max: 100 });

/** Prepares a machine for its situation, and gives the checks that show a factor to be without effect. */
export async function situate(
  { system }: Pick<Lab, 'system'>,
  machine: Pick<Machine, 'run'>,
  setup: Setup,
): Promise<Check[]> {
  const { prepare, checks, enter, wrappers, fork } = setup;
  if (prepare.length + checks.length === 0) return [];
  const { TZ } = setup.env;
  const key =
    prepare.length + setup.programs.length === 0 && keyOf(system.id, checks, enter, wrappers, fork, TZ);
  const known = key && answers.get(key);
  if (known) return known;

  // git may come with the project's toolchains. The reporter's settings for it must not get in the way.
  const env = { PATH: [...systemPath, setup.env.PATH].join(':'), HOME: '/nonexistent', ...(TZ && { TZ }) };
  const outputOf = async (argv: string[]): Promise<string> => {
    let output = '';
    const onOutput = (chunk: Buffer): void => {
      output = (output + chunk).slice(-1000);
    };
    await machine.run({ argv, cwd: guestPaths.repo, env, timeoutMs: TIMEOUT_MS, onOutput, onStderr() {} });
    return output;
  };
  if (prepare.length > 0) await outputOf(['sh', '-c', prepare.join('\n')]);
  const script = checks.map(({ test }, at) => `{ ${test}; } >/dev/null && echo ${at}`).join('\n');
  const passed = checks.length > 0 ? (await outputOf(within(setup, ['sh', '-c', script]))).split('\n') : [];
  const failed = checks.filter((_, at) => !passed.includes(String(at)));
  if (key) answers.set(key, failed);
  return failed;
}
