import { resolve } from 'node:path';
import type { Capsule } from '../../src/capsule/schema.js';
import type { OpenMachine } from '../../src/machines/open.js';
import { editsPath } from '../../src/machines/saved-edits.js';
import { type MachineEdits, machineEdits } from '../../src/machines/work.js';
import { judgingOptionsOf, runOptionsOf, type VerifyValues } from '../../src/operations/operations.js';
import type { RunOptions, VerifyOptions } from '../../src/runs/options.js';
import { isRemoteUrl } from '../../src/source/remote-url.js';
import { hasReporterChanges } from '../../src/source/reporter-changes.js';
import { hasErrorCode, TwinError, usageError } from '../../src/support/errors.js';
import { keyOf } from '../../src/support/hash.js';
import type { Access } from './access.js';
import { machineOf } from './machines.js';
import { allowedFolder, type CallValues, capsuleOf } from './operation.js';
import type { ToolContext } from './tool.js';

export type VerifyArguments = CallValues & VerifyValues;

interface MachineFix {
  machineId: string;
  capsule: Capsule;
  patch: Buffer;
  options: Omit<VerifyOptions, 'fix'>;
}

/** A kept machine's edits, and the options to verify them with: the call's, over those it was kept with. */
export async function machineFix(
  prefix: string,
  args: VerifyArguments,
  context: ToolContext,
): Promise<MachineFix> {
  const machine = await machineOf(prefix, context.access);
  const edits = await machineEdits(machine);
  const { capsule, patch } = edits;
  if (
    args.capsule !== undefined &&
    keyOf((await capsuleOf(args.capsule, args.cwd, context)).capsule) !== keyOf(capsule)
  ) {
    throw usageError(
      `machine ${machine.id} was kept for another capsule`,
      'Leave capsule out. To try the edits on that other capsule, pass their text as patch.',
    );
  }
  if (patch.length === 0) {
    throw new TwinError('no-edits', `machine ${machine.id} has no edits to verify`, {
      hint:
        'Ignored files and installed packages are no part of a fix: a fresh install would undo it. ' +
        "Edit the project's own files. For a fault in a dependency, change its version in the manifest or add a patch that the install applies.",
    });
  }
  const base = args.base ?? baseOf(machine, edits);
  const options = await optionsOf(machine.id, edits, args, context.access);
  return { machineId: machine.id, capsule, patch, options: { ...options, ...judgingOptionsOf(args), base } };
}

/** A machine kept with `ref` holds that commit alone, and `base` is that commit plus the reporter's changes. */
function baseOf(machine: OpenMachine, { capsule, options, commit }: MachineEdits): string | undefined {
  if (options.ref === undefined) return undefined;
  if (!hasReporterChanges(capsule)) return commit;
  throw new TwinError(
    'other-tree',
    `machine ${machine.id} was kept with ref, so it lacks the reporter's uncommitted changes, and a verdict would be on another tree than the one you edited`,
    {
      hint: `To judge the edits on that commit with the reporter's changes on top, call again with base "${commit}". Or keep a machine without ref. When this one stops, its edits are saved in ${editsPath(machine)}`,
    },
  );
}

/** Remembered options pass the same checks as if this client had sent them. */
async function optionsOf(
  id: string,
  edits: MachineEdits,
  args: CallValues,
  access: Access,
): Promise<RunOptions> {
  // The call's own faults come first, so that what is refused below is the machine's.
  await allowedFolder(args, access);
  const kept = argumentsOf(edits, access);
  const env = kept.env || args.env ? [...(kept.env ?? []), ...(args.env ?? [])] : undefined;
  const values = { ...kept, ...args, env };
  const cwd = await allowedFolder(values, access).catch((error) => {
    if (!(error instanceof TwinError) || !hasErrorCode(error, 'not-allowed')) throw error;
    const message = `machine ${id} was kept with an option that this client may not use: ${error.message}`;
    throw new TwinError(error.code, message, { hint: error.hint });
  });
  return runOptionsOf(values, cwd);
}

function argumentsOf({ options, backend }: MachineEdits, access: Access): CallValues {
  const { cwd, repo, attempts, setup, before, registryAuth, clock, tests, allowHost, env } = options;
  return {
    ...{ attempts, setup, before, registryAuth, clock, tests, allowHost, backend },
    // Without the clone, the commit has to come from the capsule or a public remote.
    cwd: access.paths ? cwd : undefined,
    repo: repo === undefined || isRemoteUrl(repo) ? repo : resolve(cwd ?? '.', repo),
    env: env && Object.entries(env).map(([name, value]) => `${name}=${value}`),
    timeout: options.timeoutMinutes,
    noPin: options.pin === false,
  };
}
