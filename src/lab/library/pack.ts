import { createReadStream } from 'node:fs';
import { offline, type Upload } from '../../backends/backend.js';
import type { Capsule } from '../../capsule/schema.js';
import { guestPaths } from '../../support/guest-paths.js';
import { sha256 } from '../../support/hash.js';
import { buildPlanned, endOfToday } from '../environment/build.js';
import { spool } from '../environment/carried.js';
import type { Replacement } from '../environment/recipe.js';
import type { Stack } from '../environment/stack.js';
import type { Session } from '../session.js';
import { orFailStep } from '../steps.js';
import type { Library } from './identify.js';
import type { LibraryFolder } from './source.js';

/** The library as one packed file. A folder is built on machines of its own, never on the host. */
export async function packLibrary(
  session: Session,
  capsule: Capsule,
  library: Library,
): Promise<Replacement> {
  const { name, ecosystem, source } = library;
  if ('content' in source) {
    const { fileName, content } = source;
    const files = [{ path: `${guestPaths.library}/${fileName}`, content }];
    return { name, ecosystem, key: [fileName, sha256(content)], upload: async () => ({ files }) };
  }
  const stack = await build(session, capsule, library, source);
  return { name, ecosystem, key: stack.id, upload: () => packedFile(session, stack) };
}

async function build(
  session: Session,
  capsule: Capsule,
  { name, libraries }: Library,
  { snapshot, folder }: LibraryFolder,
): Promise<Stack> {
  const { registries, system } = session;
  const input = { name, folder, capsule, registries, arch: system.arch, resolveAt: endOfToday() };
  const plan = await orFailStep(session, { id: 'plan-library', title: "read the library's manifests" }, () =>
    libraries.pack({ ...input, files: snapshot.tree }),
  );
  // The set-up command, the line ends and the notes on an install all belong to the reporter's project.
  const own = { ...session, options: { ...session.options, setup: undefined }, notes: new Set<string>() };
  const subject = { capsule: { ...capsule, repo: null }, snapshot, captured: snapshot, anchor: snapshot };
  try {
    return (await buildPlanned(own, subject, [plan])).stack;
  } finally {
    for (const note of own.notes) session.notes.add(`Building ${name}: ${note}`);
  }
}

async function packedFile(session: Session, { layers }: Stack): Promise<Upload> {
  const { backend, context, signal } = session;
  const machine = await backend.fork({
    layers,
    network: offline,
    purpose: 'attempt',
    runId: context.runId,
    signal,
  });
  const file = await spool(session, machine, [guestPaths.library]).finally(() => machine.stop());
  return { archive: { into: '/', tar: createReadStream(file) } };
}
