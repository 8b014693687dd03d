import type { z } from 'zod';
import type { Command, Machine } from '../backends/backend.js';
import { MAX_CAPSULE_BYTES } from '../capsule/format.js';
import { Collector } from '../support/collector.js';
import { guestPaths } from '../support/guest-paths.js';
import { guestProgram } from '../support/package.js';

const TIMEOUT_MS = 5 * 60_000;

/** Runs one of twin's programs on a machine. Null unless it prints JSON of that shape: it is a stranger's text. */
export async function guestAnswer<Answer>(
  machine: Machine,
  program: string,
  { argv, cwd, env }: Pick<Command, 'argv' | 'cwd' | 'env'>,
  schema: z.ZodType<Answer>,
  maxBytes = MAX_CAPSULE_BYTES,
): Promise<Answer | null> {
  const path = `${guestPaths.root}/${program}.cjs`;
  await machine.upload({ files: [{ path, content: guestProgram(program) }] });
  const output = new Collector(maxBytes);
  await machine.run({
    argv: [guestPaths.node, path, ...argv],
    ...{ cwd, env, timeoutMs: TIMEOUT_MS },
    onOutput: output.add,
    onStderr() {},
  });
  try {
    return schema.parse(JSON.parse(output.text()));
  } catch {
    return null;
  }
}
