import { textOf } from '../../../support/shapes.js';
import { parseToml } from '../../../support/toml.js';
import type { ProjectFiles } from '../../ecosystem.js';
import { joinMarkers, normaliseName, type Requirement } from '../requirement.js';
import { itemsOf, tableAt, textsOf } from './toml.js';

export interface LockedPackage {
  name: string;
  version: string;
  /** Where this entry holds, if the lock has several for one name. */
  marker?: string;
}

const FILE_ENTRY = /^(?: *\{ ?(?:url|file) = .*|sdist = \{.*)\r?\n/gm;
const LOCAL_SOURCES = ['editable', 'virtual', 'directory'];

/** The entries of `uv.lock` or `poetry.lock`, without the repository's own packages. */
export async function readLock(files: ProjectFiles, path: string | undefined): Promise<LockedPackage[]> {
  const entries = (await entriesOf(files, path)).flatMap((entry) => {
    const [name, version, source] = [textOf(entry.name), textOf(entry.version), tableAt(entry, 'source')];
    if (!name || !version || LOCAL_SOURCES.some((kind) => kind in source || source.type === kind)) return [];
    const markers = [entry['resolution-markers'], entry.markers, ...Object.values(tableAt(entry, 'markers'))];
    return { name: normaliseName(name), version, marker: joinMarkers('or', markers.flatMap(textsOf)) };
  });
  const isForked = (name: string): boolean => entries.filter((entry) => entry.name === name).length > 1;
  return entries.map(({ marker, ...entry }) =>
    marker && !/\bextra\b/.test(marker) && isForked(entry.name) ? { ...entry, marker } : entry,
  );
}

/** Puts the locked commit in place of a git branch or tag, unless the manifest has moved on to another. */
export async function withLockedCommits(
  requirements: Requirement[],
  files: ProjectFiles,
  path: string | undefined,
): Promise<Requirement[]> {
  if (!requirements.some(({ url }) => url?.startsWith('git+'))) return requirements;
  const entries = await entriesOf(files, path);
  return requirements.map((requirement) => {
    const source = tableAt(
      entries.find(({ name }) => normaliseName(String(name)) === requirement.name),
      'source',
    );
    const locked = URL.parse(textOf(source.git) ?? textOf(source.url) ?? '');
    const commit = textOf(source.resolved_reference) ?? locked?.hash.slice(1);
    const [, repository, asked = 'HEAD', rest] =
      /^(git\+\w+:\/\/[^/]*[^@#]*)(?:@([^#]*))?(.*)$/.exec(requirement.url ?? '') ?? [];
    const reference =
      textOf(source.reference) ??
      ['rev', 'tag', 'branch'].map((key) => locked?.searchParams.get(key)).find(Boolean);
    const isCurrent = locked && repository?.endsWith(locked.pathname) && asked === (reference ?? 'HEAD');
    return isCurrent && commit ? { ...requirement, url: `${repository}@${commit}${rest}` } : requirement;
  });
}

async function entriesOf(files: ProjectFiles, path: string | undefined): Promise<Record<string, unknown>[]> {
  const text = path && (await files.read(path));
  if (!path || !text) return [];
  // The lists of files are most of a lock, and most of the time to parse it.
  return itemsOf(parseToml(text.replace(FILE_ENTRY, ''), path).package).map((entry) => tableAt(entry));
}
