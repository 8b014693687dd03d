import { z } from 'zod';
import { offline } from '../../backends/backend.js';
import type { Reading } from '../../failure/index.js';
import { loadLanguages, readSource } from '../../source/fix/languages.js';
import { type Sign, whereIs } from '../../source/fix/suspicions/new-code.js';
import { ACTIONS, overrides } from '../../source/fix/suspicions/statements.js';
import { without } from '../../support/collections.js';
import { nodesIn } from '../../syntax/nodes.js';
import type { FixFacts } from '../../verdict/fix-facts.js';
import type { Scenario } from '../attempts/scenario.js';
import { guestAnswer } from '../guest-answer.js';
import type { Lab } from '../lab.js';
import type { Library } from './identify.js';

const MAX_BYTES = 32 * 1024 ** 2;
const filesSchema = z.array(z.object({ path: z.string(), text: z.string() }));
type Files = z.infer<typeof filesSchema>;

/**
 * Looks for a new way to pass the command without running its checks. The library is read as it is
 * installed, since a build may add to its source, and as a whole, since its files may be bundled anew.
 */
export async function readLibrary(
  lab: Lab,
  library: Library,
  sides: { before: Scenario; after: Scenario },
  failure: Reading,
): Promise<Pick<FixFacts, 'suspicions' | 'unread'>> {
  const restsOnExitCode = failure.runners.length === 0;
  const after = await installedFiles(lab, library, sides.after);
  if (!after) return { suspicions: [], unread: restsOnExitCode ? "the library's installed code" : undefined };
  const before = (after.length > 0 && (await installedFiles(lab, library, sides.before))) || [];
  const textOf = ({ text }: { text: string }): string => text;
  const signs = without(
    await signsIn(without(after, before, textOf)),
    await signsIn(without(before, after, textOf)),
    textOf,
  );
  const suspicions = signs
    .filter(({ kind }) => restsOnExitCode || kind === 'disarming')
    .map((sign) => ({
      code: sign.kind === 'disarming' ? ('assertion-removed' as const) : ('exit-overridden' as const),
      where: whereIs(sign),
    }));
  return { suspicions };
}

async function signsIn(files: Files): Promise<Sign[]> {
  const languages = await loadLanguages();
  const found = files.map((file) =>
    readSource(languages, file, (root, dialect) =>
      overrides({
        path: file.path,
        dialect,
        nodes: nodesIn(root, ACTIONS),
        isEdited: () => true,
        oldText: '',
      }),
    ),
  );
  return (await Promise.all(found)).flat();
}

/** Null if the library cannot be read. */
async function installedFiles(
  { backend, runId, signal }: Lab,
  { ecosystem, name }: Library,
  { environment }: Scenario,
): Promise<Files | null> {
  const fork = { layers: environment.stack.layers, network: offline, runId, signal };
  const machine = await backend.fork({ ...fork, purpose: 'attempt' });
  const command = { argv: [name], cwd: '/', env: {} };
  return guestAnswer(machine, `${ecosystem}-library`, command, filesSchema, MAX_BYTES).finally(() =>
    machine.stop(),
  );
}
