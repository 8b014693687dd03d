import { z } from 'zod';
import { offline } from '../../backends/backend.js';
import { auditLibrary, type Override, type Reading } from '../../failure/index.js';
import type { Scenario } from '../attempts/scenario.js';
import { guestAnswer } from '../guest-answer.js';
import type { Lab } from '../lab.js';
import { LabFailure } from '../lab-failure.js';
import type { Library } from './identify.js';

const overridesSchema = z.array(
  z.object({ code: z.enum(['exit-overridden', 'assertion-removed']), path: z.string(), text: z.string() }),
);

interface Side {
  scenario: Scenario;
  reading: Reading;
}

/** Throws if the fixed library has a new way to pass the command without running its checks. */
export async function refuseHollowLibrary(
  lab: Lab,
  library: Library,
  baseline: Side,
  fixed: Side,
): Promise<void> {
  const after = await installedOverrides(lab, library, fixed.scenario);
  const before = after?.length ? await installedOverrides(lab, library, baseline.scenario) : [];
  const reason = auditLibrary(baseline.reading, fixed.reading, { before: before ?? [], after });
  if (reason) throw new LabFailure(reason.code, reason.message);
}

/** Reads the library as it is installed, since a build may add to its source. Null if that cannot be done. */
async function installedOverrides(
  { backend, runId, signal }: Lab,
  { ecosystem, name }: Library,
  { environment }: Scenario,
): Promise<Override[] | null> {
  const fork = { layers: environment.stack.layers, network: offline, runId, signal };
  const machine = await backend.fork({ ...fork, purpose: 'attempt' });
  const command = { argv: [ecosystem, name], cwd: '/', env: {} };
  return guestAnswer(machine, 'library-overrides', command, overridesSchema).finally(() => machine.stop());
}
