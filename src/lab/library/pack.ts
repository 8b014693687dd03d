import { createReadStream } from 'node:fs';
import { offline, type Upload } from '../../backends/backend.js';
import type { Capsule } from '../../capsule/schema.js';
import { guestPaths } from '../../support/guest-paths.js';
import { sha256 } from '../../support/hash.js';
import { buildPlanned, endOfToday } from '../environment/build.js';
import { archiveFolders } from '../environment/carried.js';
import type { Replacement } from '../environment/recipe.js';
import type { Stack } from '../environment/stack.js';
import type { Lab } from '../lab.js';
import type { Library } from './identify.js';
import type { LibraryFolder } from './source.js';

/** The library as one packed file. A folder is built on machines of its own, never on the host. */
export async function packLibrary(lab: Lab, capsule: Capsule, library: Library): Promise<Replacement> {
  const { name, ecosystem, source } = library;
  if ('content' in source) {
    const { fileName, content } = source;
    const files = [{ path: `${guestPaths.library}/${fileName}`, content }];
    return { name, ecosystem, key: [fileName, sha256(content)], upload: async () => ({ files }) };
  }
  const stack = await build(lab, capsule, library, source);
  return { name, ecosystem, key: stack.id, upload: () => packedFile(lab, stack) };
}

async function build(
  lab: Lab,
  capsule: Capsule,
  { name, libraries }: Library,
  { snapshot, folder }: LibraryFolder,
): Promise<Stack> {
  const { registries, system } = lab;
  const input = { name, folder, capsule, registries, arch: system.arch, resolveAt: endOfToday() };
  const plan = await lab.journal.orFailStep(
    { id: 'plan-library', title: "read the library's manifests" },
    () => libraries.pack({ ...input, files: snapshot.tree }),
  );
  // The set-up command, the line ends and the notes on an install all belong to the reporter's project.
  const own = {
    ...lab,
    options: { ...lab.options, setup: undefined },
    journal: lab.journal.about(`Building ${name}`),
  };
  const subject = { capsule: { ...capsule, repo: null }, snapshot, captured: snapshot, anchor: snapshot };
  return (await buildPlanned(own, subject, [plan])).stack;
}

async function packedFile(lab: Lab, { layers }: Stack): Promise<Upload> {
  const { backend, runId, signal } = lab;
  const machine = await backend.fork({
    layers,
    network: offline,
    purpose: 'attempt',
    runId,
    signal,
  });
  const file = await archiveFolders(lab, machine, [guestPaths.library]).finally(() => machine.stop());
  return { archive: { into: '/', tar: createReadStream(file) } };
}
