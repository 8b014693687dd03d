import { z } from 'zod';
import { machineArgument, machineOf } from './shared/machines.js';
import { toolResult } from './shared/result.js';
import { defineTool } from './shared/tool.js';

export const writeFile = defineTool({
  name: 'write_file',
  title: 'Write a file on a machine',
  description:
    "Use this to create or replace a whole file in a kept machine's checkout. It changes nothing on the host. " +
    'For a small change to a long file, use run_command with sed or git apply. ' +
    'Ignored files and installed packages can be changed to try something, but are never part of a fix.',
  input: {
    machine: machineArgument,
    path: z.string().min(1).max(4096).describe('From the repository root. Missing folders are made.'),
    content: z.string().describe("The file's whole new text."),
  },
  output: { machineId: z.string(), path: z.string().describe('On the machine.'), bytes: z.number() },
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false },
  async handle({ machine: prefix, path, content }, { access }) {
    const { writeOnMachine } = await import('../src/machines/work.js');
    const machine = await machineOf(prefix, access);
    const written = await writeOnMachine(machine, path, content);
    const bytes = Buffer.byteLength(content);
    return toolResult(
      { machineId: machine.id, path: written, bytes },
      {
        headline: `Wrote ${bytes} bytes on machine ${machine.id}.`,
        details: (data) => data.path,
        next: `Try it with run_command, then call verify_fix with {"machine":"${machine.id}"}.`,
      },
    );
  },
});
