import { z } from 'zod';
import type { Machine } from '../../backends/backend.js';
import { capsuleSchema } from '../../capsule/schema.js';
import { machinePlanOf, type Scenario } from '../../lab/attempts/scenario.js';
import { guestAnswer } from '../../lab/guest-answer.js';
import type { Lab } from '../../lab/lab.js';
import { TwinError } from '../../support/errors.js';

const factsSchema = capsuleSchema
  .pick({
    os: true,
    locale: true,
    runtimes: true,
    tools: true,
    packageManagers: true,
    resolved: true,
    builds: true,
  })
  .extend({ warnings: z.array(z.string().max(1000)).max(100), hasProgram: z.boolean() });

export type MachineFacts = z.infer<typeof factsSchema>;

/** What capture's probes find on a machine. Null when they give no valid answer. */
export async function describeMachine(
  lab: Lab,
  machine: Machine,
  scenario: Scenario,
): Promise<MachineFacts | null> {
  const { setup } = await machinePlanOf(lab, scenario);
  // The command's Node options are not meant for twin's own Node, nor its clock for the probes.
  const { NODE_OPTIONS: _options, LD_PRELOAD: _clock, ...env } = setup.env;
  const command = { argv: scenario.conditions.argv, cwd: setup.cwd, env };
  return guestAnswer(machine, 'describe-machine', command, factsSchema);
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
