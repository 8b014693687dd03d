import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Parser } from 'tar';
import type { Capsule } from '../../capsule/schema.js';
import type { Libraries } from '../../ecosystems/ecosystem.js';
import { ecosystems } from '../../ecosystems/index.js';
import { messageOf, usageError } from '../../support/errors.js';
import type { Lab } from '../lab.js';
import { type LibraryArchive, type LibraryFolder, readLibrarySource } from './source.js';

const MAX_MANIFEST_BYTES = 1024 * 1024;
const MAX_TOP_FILES = 200;

/** A fixed library that is known to be one of the reporter's packages. */
export interface Library {
  name: string;
  ecosystem: string;
  libraries: Libraries;
  source: LibraryFolder | LibraryArchive;
}

/** Refuses a library of another name, and a name that the reporter had not installed. Nothing of it runs. */
export async function identifyLibrary(
  lab: Lab,
  capsule: Capsule,
  { name, path }: { name: string; path: string },
): Promise<Library> {
  const source = await readLibrarySource(lab, path);
  const kinds = await kindsOf(source);
  if (kinds.length === 0) {
    const able = ecosystems.filter(({ libraries }) => libraries);
    const manifests = await Promise.all(
      able.map(async ({ libraries }) => (await libraries?.())?.manifests ?? []),
    );
    const either = new Intl.ListFormat('en-GB', { type: 'disjunction' });
    throw usageError(
      `${path} is not a ${either.format(able.map(({ title }) => title))} package`,
      `Name the folder that holds its ${either.format(manifests.flat())}, or its packed file.`,
    );
  }
  const named = kinds.filter(({ libraries, ownName = name }) => isSame(libraries, ownName, name));
  if (named.length === 0) {
    const names = kinds.map(({ ownName }) => JSON.stringify(ownName)).join(' or ');
    throw usageError(
      `the package in ${path} is named ${names}, not ${name}`,
      "In a monorepo, name the package's own folder.",
    );
  }
  const installed = new Map(Object.entries(capsule.resolved));
  const found = named.find(({ ecosystem, libraries }) =>
    Object.keys(installed.get(ecosystem) ?? {}).some((other) => isSame(libraries, other, name)),
  );
  if (found) return { name, source, ecosystem: found.ecosystem, libraries: found.libraries };
  throw usageError(
    `the reporter has no installed ${named[0]?.ecosystem} package named ${name}`,
    'twin inspect --json lists theirs under resolved. For a fix in the project itself, use --patch or --worktree.',
  );
}

async function kindsOf(
  source: Library['source'],
): Promise<(Pick<Library, 'ecosystem' | 'libraries'> & { ownName: string | undefined })[]> {
  const top = 'content' in source ? await topFiles(source) : new Map<string, string>();
  const kinds = await Promise.all(
    ecosystems.map(async (ecosystem) => {
      const libraries = await ecosystem.libraries?.();
      const found = await ('content' in source
        ? libraries?.inArchive(source.fileName, async (path) => top.get(path) ?? null)
        : libraries?.inFolder(source.snapshot.tree, source.folder));
      return libraries && found ? [{ ecosystem: ecosystem.name, libraries, ownName: found.name }] : [];
    }),
  );
  return kinds.flat();
}

/** The small files in a tarball's top folder, by name. Nothing is unpacked on the host. */
async function topFiles({ fileName, content }: LibraryArchive): Promise<Map<string, string>> {
  const files = new Map<string, string>();
  if (fileName.endsWith('.whl')) return files;
  const parser = new Parser({
    strict: true,
    filter: (path, { size }) =>
      /^(\.\/)?[^/]+\/[^/]+$/.test(path) && size <= MAX_MANIFEST_BYTES && files.size < MAX_TOP_FILES,
    onReadEntry(entry) {
      const chunks: Buffer[] = [];
      entry.on('data', (chunk) => chunks.push(chunk));
      entry.on('end', () => files.set(entry.path.replace(/.*\//, ''), Buffer.concat(chunks).toString()));
    },
  });
  await pipeline(Readable.from([content]), parser).catch((error) => {
    throw usageError(`${fileName} cannot be read as a tarball: ${messageOf(error)}`, 'Pack it again.');
  });
  return files;
}

function isSame({ normalise }: Libraries, one: string, other: string): boolean {
  return normalise(one) === normalise(other);
}
