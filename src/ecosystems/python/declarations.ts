import { posix } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import { textOf } from '../../support/shapes.js';
import type { ProjectFiles } from '../ecosystem.js';
import { asksFor } from './command.js';
import { CONDA_FILES, readCondaFile } from './manifests/conda.js';
import { ARCHIVE, fromSource, located } from './manifests/locations.js';
import { withLockedCommits } from './manifests/lockfile.js';
import { isProject, type Package, readPackage } from './manifests/package.js';
import { readRequirementsFile, requirementsFilesIn } from './manifests/requirements-file.js';
import { itemsOf, type Table, tableAt, textsOf } from './manifests/toml.js';
import { lockfileOf, type Project, workspaceMembership } from './project.js';
import { normaliseName, parseRequirements, type Requirement, withMarker } from './requirement.js';
import type { Section } from './sections.js';

/** A section with the repository's own packages in it replaced by what they require. */
export interface DeclaredSection extends Section {
  constraints: Requirement[];
  /** The repository's packages that it installs, with the extras asked of each. */
  locals: { package: Package; extras: string[] }[];
  indexes: string[];
  findLinks: string[];
}

/** What one tree asks for, as the project's package manager reads it. */
export interface Declarations {
  root: Package;
  sections: DeclaredSection[];
  constraints: Requirement[];
  overrides: Requirement[];
  indexes: string[];
}

interface Reader {
  project: Project;
  files: ProjectFiles;
  argv: string[];
  root: Package;
  /** Folder by name, for a uv workspace. */
  members: Map<string | undefined, string>;
}

/** `owners` are the packages whose own dependencies, extras and groups the reporter may have installed. */
export async function readDeclarations(
  project: Project,
  files: ProjectFiles,
  { argv, owners }: { argv: string[]; owners: Package[] },
): Promise<Declarations> {
  const root = await readPackage(files, project.folder);
  const members = project.manager === 'uv' ? await readMembers(files, root) : new Map();
  const reader: Reader = { project, files, argv, root, members };
  const sections = await Promise.all([
    ...owners.filter(isProject).flatMap((owner) => sectionsOfPackage(reader, owner)),
    ...sectionsOfFiles(reader),
  ]);
  const uv = project.manager === 'uv' ? tableAt(root.pyproject, 'tool', 'uv') : {};
  const poetry = project.manager === 'poetry' ? tableAt(root.pyproject, 'tool', 'poetry') : {};
  const setting = (key: string): Requirement[] =>
    parseRequirements(textsOf(uv[key]))
      .flatMap((requirement) => sourced(reader, located(requirement, root.path), root))
      .flatMap(external);
  // A lock holds one version for all extras and groups, so those that are not installed still limit it.
  const lockedTogether =
    lockfileOf(project) && !uv.conflicts ? sections.flatMap((one) => one.requirements) : [];
  const overrides = setting('override-dependencies');
  const isOverridden = ({ name }: Requirement): boolean => overrides.some((one) => one.name === name);
  const narrowed = project.manager === 'poetry' ? root.poetryConstraints : [];
  return {
    root,
    sections,
    constraints: [
      ...setting('constraint-dependencies'),
      ...lockedTogether.filter((one) => !isOverridden(one)),
      ...narrowed,
    ]
      .filter(({ specifier }) => specifier)
      .map((requirement) => ({ ...requirement, extras: [] })),
    overrides,
    indexes: [
      ...[...itemsOf(uv.index), ...itemsOf(poetry.source)].flatMap((index) => textsOf(tableAt(index).url)),
      ...textsOf(uv['index-url']),
      ...textsOf(uv['extra-index-url']),
    ],
  };
}

function sectionsOfPackage(reader: Reader, owner: Package): Promise<DeclaredSection>[] {
  const of = owner.path === reader.root.path ? '' : ` of ${owner.path}`;
  const section = (id: string, always: boolean, list: Requirement[]): Promise<DeclaredSection> =>
    expand(
      reader,
      `${id}${of}`,
      always,
      list.flatMap((requirement) => sourced(reader, requirement, owner)),
    );
  return [
    section('the dependencies', true, owner.requirements),
    ...[...owner.extras].map(([name, list]) =>
      section(`extra ${name}`, asksFor(reader.argv, 'extra', name), list),
    ),
    ...[...owner.groups].map(([name, list]) =>
      section(
        `group ${name}`,
        asksFor(reader.argv, 'group', name) || (!of && isDefaultGroup(reader, name)),
        list,
      ),
    ),
  ];
}

function isDefaultGroup({ project, root }: Reader, name: string): boolean {
  const { uv, poetry } = tableAt(root.pyproject, 'tool');
  if (project.manager === 'poetry') {
    const groups = Object.entries(tableAt(poetry, 'group'));
    return !groups.some(([group, table]) => normaliseName(group) === name && tableAt(table).optional);
  }
  const defaults = tableAt(uv)['default-groups'] ?? ['dev'];
  return (
    project.manager === 'uv' && (defaults === 'all' || textsOf(defaults).map(normaliseName).includes(name))
  );
}

function sectionsOfFiles(reader: Reader): Promise<DeclaredSection>[] {
  const { project, files } = reader;
  const inFolder = (name: string): string => posix.join(project.folder, name);
  const hasLock = Boolean(project.record?.lockfile) || files.has(inFolder('uv.lock'));
  if (project.manager === 'poetry' || (project.manager === 'uv' && hasLock)) return [];
  const condaFiles =
    project.manager === 'conda' ? CONDA_FILES.map(inFolder).filter((path) => files.has(path)) : [];
  const paths = requirementsFilesIn(files.paths, project.folder);
  return [
    ...paths.map(async (path) => {
      const { requirements, ...rest } = await readRequirementsFile(files, path, project.folder);
      return {
        ...(await expand(reader, path, path === inFolder('requirements.txt'), requirements)),
        ...rest,
      };
    }),
    ...condaFiles.map(async (path) => expand(reader, path, true, await readCondaFile(files, path))),
  ];
}

async function expand(
  reader: Reader,
  id: string,
  always: boolean,
  list: Requirement[],
): Promise<DeclaredSection> {
  const requirements: Requirement[] = [];
  const locals: DeclaredSection['locals'] = [];
  const seen = new Set<string>();
  const visit = async (requirement: Requirement): Promise<void> => {
    const { path, extras, marker } = requirement;
    if (path === undefined || ARCHIVE.test(path)) {
      requirements.push(...external(requirement));
      return;
    }
    const local = await readPackage(reader.files, path);
    if (!isProject(local)) return;
    locals.push({ package: local, extras });
    for (const part of ['', ...extras]) {
      if (seen.has(`${path}[${part}]`)) continue;
      seen.add(`${path}[${part}]`);
      const inner = (part ? local.extras.get(part) : local.requirements) ?? [];
      for (const next of inner.flatMap((one) => sourced(reader, one, local)))
        await visit(withMarker(next, marker));
    }
  };
  for (const requirement of list) await visit(requirement);
  const locked = await withLockedCommits(requirements, reader.files, lockfileOf(reader.project));
  return { id, always, requirements: locked, constraints: [], locals, indexes: [], findLinks: [] };
}

/** A requirement that an installer can be given: an archive of the repository becomes its URL on a machine. */
function external({ path, ...requirement }: Requirement): Requirement[] {
  if (path === undefined) return [requirement];
  const url = `file://${guestPaths.repo}/${encodeURI(path)}`;
  return ARCHIVE.test(path) && requirement.name ? [{ ...requirement, url }] : [];
}

/** Where the manager takes a requirement of `owner` from. */
function sourced(
  { project, root, members }: Reader,
  requirement: Requirement,
  owner: Package,
): Requirement[] {
  if (requirement.name === owner.name) return [{ ...requirement, path: owner.path }];
  if (project.manager === 'poetry') {
    const { url, path } = owner.poetryConstraints.find(({ name }) => name === requirement.name) ?? {};
    return [url || path ? { ...requirement, specifier: '', url, path } : requirement];
  }
  const declarer =
    project.manager === 'uv' && [owner, root].find((one) => sourcesOf(one, requirement).length > 0);
  if (!declarer) return [requirement];
  return sourcesOf(declarer, requirement).map((source) =>
    withMarker(
      source.workspace
        ? { ...requirement, path: members.get(requirement.name) }
        : fromSource(requirement, source, declarer.path),
      textOf(source.marker),
    ),
  );
}

function sourcesOf({ pyproject }: Package, { name }: Requirement): Table[] {
  return Object.entries(tableAt(pyproject, 'tool', 'uv', 'sources'))
    .filter(([written]) => normaliseName(written) === name)
    .flatMap(([, sources]) => itemsOf(sources).map((source) => tableAt(source)))
    .filter((source) => !source.index);
}

async function readMembers(files: ProjectFiles, root: Package): Promise<Reader['members']> {
  const folders = files.paths
    .filter((path) => path.endsWith('/pyproject.toml'))
    .map((path) => posix.dirname(path))
    .filter(workspaceMembership(root.pyproject, root.path));
  const members = await Promise.all(folders.map((folder) => readPackage(files, folder)));
  return new Map([root, ...members].map(({ name, path }) => [name, path]));
}
