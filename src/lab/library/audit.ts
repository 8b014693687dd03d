import { z } from 'zod';
import { offline } from '../../backends/backend.js';
import { Inconclusive } from '../../engine/inconclusive.js';
import { auditLibrary, type Override, type Reading } from '../../failure/index.js';
import type { Setting } from '../attempts/setting.js';
import { guestAnswer } from '../guest-answer.js';
import type { Session } from '../session.js';
import type { Library } from './identify.js';

const overridesSchema = z.array(
  z.object({ code: z.enum(['exit-overridden', 'assertion-removed']), path: z.string(), text: z.string() }),
);

interface Side {
  setting: Setting;
  reading: Reading;
}

/** Throws if the fixed library has a new way to pass the command without running its checks. */
export async function refuseHollowLibrary(
  session: Session,
  library: Library,
  baseline: Side,
  fixed: Side,
): Promise<void> {
  const after = await installedOverrides(session, library, fixed.setting);
  const before = after?.length ? await installedOverrides(session, library, baseline.setting) : [];
  const reason = auditLibrary(baseline.reading, fixed.reading, { before: before ?? [], after });
  if (reason) throw new Inconclusive(reason.code, reason.message);
}

/** Reads the library as it is installed, since a build may add to its source. Null if that cannot be done. */
async function installedOverrides(
  { backend, context, signal }: Session,
  { ecosystem, name }: Library,
  { environment }: Setting,
): Promise<Override[] | null> {
  const fork = { layers: environment.stack.layers, network: offline, runId: context.runId, signal };
  const machine = await backend.fork({ ...fork, purpose: 'attempt' });
  const command = { argv: [ecosystem, name], cwd: '/', env: {} };
  return guestAnswer(machine, 'library-overrides', command, overridesSchema).finally(() => machine.stop());
}
