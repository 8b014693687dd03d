import { z } from 'zod';
import type { Machine } from '../../backends/backend.js';
import { capsuleSchema } from '../../capsule/schema.js';
import type { Scenario } from '../../lab/attempts/scenario.js';
import { guestAnswer } from '../../lab/guest-answer.js';
import { TwinError } from '../../support/errors.js';

const factsSchema = capsuleSchema
  .pick({ os: true, locale: true, runtimes: true, tools: true, packageManagers: true, resolved: true })
  .extend({ warnings: z.array(z.string().max(1000)).max(100), hasProgram: z.boolean() });

export type MachineFacts = z.infer<typeof factsSchema>;

/** What capture's probes find on a machine. Null when they give no valid answer. */
export function describeMachine(
  machine: Machine,
  { environment, conditions }: Scenario,
): Promise<MachineFacts | null> {
  // The command's Node options are not meant for twin's own Node.
  const { NODE_OPTIONS: _options, ...env } = {
    ...environment.env,
    ...conditions.locales.env,
    ...conditions.env,
  };
  return guestAnswer(
    machine,
    'describe-machine',
    { argv: conditions.argv, cwd: conditions.cwd, env },
    factsSchema,
  );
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
