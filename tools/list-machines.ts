import { z } from 'zod';
import { shellCommand } from '../src/support/shell.js';
import { describeSavedEdits, savedEditsOf, savedEditsSchema } from './shared/machines.js';
import { toolResult } from './shared/result.js';
import { defineTool } from './shared/tool.js';

const machineSchema = z.object({
  id: z.string(),
  runId: z.string(),
  state: z.enum(['kept', 'running']).describe('A running one belongs to a run, and cannot be entered.'),
  backend: z.string(),
  rerun: z.string().optional().describe('The captured command that a kept machine is for.'),
});

export const listMachines = defineTool({
  name: 'list_machines',
  title: 'List machines',
  description:
    'Use this to find a kept machine, or to see whether one has stopped. It lists the machines of the command line ' +
    'and of every twin server of this user, and says where machines that stopped by themselves left their edits.',
  input: {},
  output: {
    machines: z.array(machineSchema),
    savedEdits: z
      .array(savedEditsSchema)
      .describe('Of machines that stopped by themselves. Each is told once.'),
    failures: z.array(z.string()).describe('Backends that did not answer, and may hold more machines.'),
  },
  annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
  async handle() {
    const engine = await import('../src/machines/find.js');
    const { readMachineRecord, takeUntoldStops } = await import('../src/machines/records.js');
    const { machines: found, unreachable: failures } = await engine.listMachines();
    const machines = found.map(({ id, runId, state, backend }) => {
      const argv = readMachineRecord(id)?.argv;
      return { id, runId, state, backend, ...(argv && { rerun: shellCommand(argv) }) };
    });
    return toolResult(
      { machines, savedEdits: savedEditsOf(takeUntoldStops()), failures },
      {
        headline: machines.length > 0 ? `Machines: ${machines.length}.` : 'No twin machines running.',
        details: (data) =>
          [
            ...data.machines.map(
              ({ id, runId, state, backend, rerun = '' }) =>
                `${id}  run ${runId}  ${state} on ${backend}  ${rerun}`,
            ),
            ...data.savedEdits.map(describeSavedEdits),
            ...data.failures,
          ].join('\n'),
        next: machines.some(({ state }) => state === 'kept')
          ? 'Work on a kept machine with run_command and write_file, or end it with stop_machines.'
          : 'Keep a machine with replay_capsule (keep: true).',
      },
    );
  },
});
