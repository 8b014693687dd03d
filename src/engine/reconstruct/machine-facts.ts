import { z } from 'zod';
import type { Machine } from '../../backends/backend.js';
import { MAX_CAPSULE_BYTES } from '../../capsule/format.js';
import { capsuleSchema } from '../../capsule/schema.js';
import { TwinError } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { guestProgram } from '../../support/package.js';
import type { Setting } from '../attempts/setting.js';

const PROGRAM = `${guestPaths.root}/describe-machine.cjs`;
const TIMEOUT_MS = 5 * 60_000;

const factsSchema = capsuleSchema
  .pick({ os: true, locale: true, runtimes: true, tools: true, packageManagers: true, resolved: true })
  .extend({ warnings: z.array(z.string().max(1000)).max(100), hasProgram: z.boolean() });

export type MachineFacts = z.infer<typeof factsSchema>;

/** What capture's probes find on a machine. Null when they give no valid answer: it is a stranger's text. */
export async function describeMachine(
  machine: Machine,
  { environment, conditions }: Setting,
): Promise<MachineFacts | null> {
  await machine.upload({ files: [{ path: PROGRAM, content: guestProgram('describe-machine') }] });
  // The command's Node options are not meant for twin's own Node.
  const { NODE_OPTIONS: _options, ...env } = {
    ...environment.env,
    ...conditions.locales.env,
    ...conditions.env,
  };
  const chunks: Buffer[] = [];
  let bytes = 0;
  await machine.run({
    argv: [guestPaths.node, PROGRAM, ...conditions.argv],
    ...{ cwd: conditions.cwd, env, timeoutMs: TIMEOUT_MS },
    onOutput(chunk) {
      bytes += chunk.length;
      if (bytes <= MAX_CAPSULE_BYTES) chunks.push(chunk);
    },
    onStderr() {},
  });
  try {
    return factsSchema.parse(JSON.parse(Buffer.concat(chunks).toString()));
  } catch {
    return null;
  }
}

export function undescribed(): TwinError {
  return new TwinError(
    'probe-failed',
    'twin could not read what is installed on the machine after the command',
    {
      hint: 'Check that the command leaves its own folder in place, and run again.',
    },
  );
}
