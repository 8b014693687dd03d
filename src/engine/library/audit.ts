import { z } from 'zod';
import { offline } from '../../backends/backend.js';
import { auditLibrary, type Override, type Reading } from '../../failure/index.js';
import { guestPaths } from '../../support/guest-paths.js';
import { guestProgram } from '../../support/package.js';
import type { Setting } from '../attempts/setting.js';
import { Inconclusive } from '../inconclusive.js';
import type { Session } from '../session.js';
import type { Library } from './identify.js';

const PROGRAM = `${guestPaths.root}/library-overrides.cjs`;
const TIMEOUT_MS = 5 * 60_000;
const MAX_ANSWER_BYTES = 4 * 1024 * 1024;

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
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    await machine.upload({ files: [{ path: PROGRAM, content: guestProgram('library-overrides') }] });
    await machine.run({
      argv: [guestPaths.node, PROGRAM, ecosystem, name],
      ...{ cwd: '/', env: {}, timeoutMs: TIMEOUT_MS },
      onOutput(chunk) {
        bytes += chunk.length;
        if (bytes <= MAX_ANSWER_BYTES) chunks.push(chunk);
      },
      onStderr() {},
    });
  } finally {
    await machine.stop();
  }
  try {
    return overridesSchema.parse(JSON.parse(Buffer.concat(chunks).toString()));
  } catch {
    return null;
  }
}
