import { z } from 'zod';
import { TwinError } from '../src/support/errors.js';
import {
  describeSavedEdits,
  inToolWords,
  machineId,
  savedEditsOf,
  savedEditsSchema,
} from './shared/machines.js';
import { toolResult } from './shared/result.js';
import { defineTool } from './shared/tool.js';

export const stopMachines = defineTool({
  name: 'stop_machines',
  title: 'Stop machines',
  description:
    'Use this when you are done with a kept machine. Its edits are saved as a patch, and the result says where. ' +
    'If some cannot be saved, the machine runs on, unless it is billed. ' +
    "Name your machine: without one it stops ALL of this user's, those of other agents, people and unfinished runs included.",
  input: {
    machine: machineId.optional().describe("The start of a machine's id. Leave it out to stop all."),
    force: z.boolean().optional().describe('Stop it even if some edits cannot be saved. They are then lost.'),
  },
  output: {
    stopped: z.array(z.string()).describe('The ids of the machines that are confirmed gone.'),
    savedEdits: z.array(savedEditsSchema).describe('Of those, and of machines that stopped by themselves.'),
    failures: z
      .array(z.string())
      .describe('Machines or backends that may still be running, and edits that were lost.'),
  },
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  async handle({ machine, force }) {
    const engine = await import('../src/machines/stop.js');
    const { takeUntoldStops } = await import('../src/machines/records.js');
    const { stopped, spared, failures } = await engine.stopMachines(machine, { force }).catch(inToolWords);
    failures.push(...spared.map((each) => engine.sparedNotice(each, 'force: true')));
    if (stopped.length === 0 && failures.length > 0)
      throw new TwinError('not-stopped', failures.join('\n'), {
        hint: spared.length > 0 ? undefined : 'Call stop_machines again.',
      });
    const ids = stopped.map(({ id }) => id);
    const savedEdits = savedEditsOf([...stopped, ...takeUntoldStops()]);
    return toolResult(
      { stopped: ids, savedEdits, failures },
      {
        headline: ids.length > 0 ? `Stopped ${ids.length} machines.` : 'No twin machines running.',
        details: (data) =>
          [...data.stopped, ...data.savedEdits.map(describeSavedEdits), ...data.failures].join('\n'),
        next: nextStep(failures.length > 0, savedEdits.length > 0),
      },
    );
  },
});

function nextStep(hasFailures: boolean, hasEdits: boolean): string {
  if (hasFailures)
    return 'Read the failures. For a machine that still runs, deal with the cause and call stop_machines again.';
  return hasEdits
    ? 'Tell the user where the edits are. `git apply` puts them in a clone, and verify_fix takes their text as patch.'
    : 'There were no edits to save. Keep another machine with replay_capsule (keep: true) if you need one.';
}
