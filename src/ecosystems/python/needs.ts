import { posix } from 'node:path';
import type { Capsule } from '../../capsule/schema.js';
import { guestPaths } from '../../support/guest-paths.js';
import type { ProjectFiles } from '../ecosystem.js';
import { type Declarations, type DeclaredSection, readDeclarations } from './declarations.js';
import type { Demands } from './demands.js';
import { repositoryPath } from './manifests/locations.js';
import { isProject, type Package, readPackage } from './manifests/package.js';
import { requirementsFilesIn } from './manifests/requirements-file.js';
import { tableAt } from './manifests/toml.js';
import { lockfileOf, type Project } from './project.js';
import { formatRequirement, type Versions } from './requirement.js';
import { countedSections } from './sections.js';
import { watchedFiles } from './watched-files.js';

/** A package that is installed from a folder of the repository. */
export interface Local {
  package: Package;
  editable: boolean;
  /** The reporter's, for backends that read it from git history. */
  version: string | undefined;
  extras: string[];
}

/** What one tree needs, of those of its sections that the reporter installed. */
export interface Needs extends Omit<Demands, 'locked'> {
  root: Package;
  /** The packages whose own dependencies count. */
  owners: Package[];
  locals: Local[];
  indexes: string[];
  findLinks: string[];
}

export interface NeedsOfTrees {
  before: Needs;
  after: Needs;
  /** Sections that the fix changes and the reporter did not install. */
  ignored: string[];
  /** The files that all this was read from. A requirements file can include any other. */
  origins: string[];
}

export async function readNeeds(
  project: Project,
  capsule: Capsule,
  trees: { files: ProjectFiles; capturedFiles: ProjectFiles },
  installed: Versions | undefined,
): Promise<NeedsOfTrees> {
  const origins = new Set([lockfileOf(project) ?? []].flat());
  const read = async (tree: ProjectFiles): Promise<Tree> => {
    const files = watchedFiles(tree, origins);
    const own = await ownPackages(project, capsule, files, installed);
    const owners = own.map((local) => local.package);
    const root = await readPackage(files, project.folder);
    // With pip, a project that is not installed and has requirements files gets its packages from those alone.
    const usesFiles = !lockfileOf(project) && requirementsFilesIn(files.paths, project.folder).length > 0;
    if (!usesFiles && !owners.some(({ path }) => path === root.path)) owners.push(root);
    return {
      own,
      owners,
      declared: await readDeclarations(project, files, { argv: capsule.command.argv, owners }),
    };
  };
  const before = await read(trees.capturedFiles);
  const after = trees.files === trees.capturedFiles ? before : await read(trees.files);
  const counted = countedSections(before.declared.sections, after.declared.sections, installed);
  const [old, now] = [needsOf(before, counted.before), needsOf(after, counted.after)];
  const texts = new Set(before.declared.sections.map(textOf));
  const ignored = after.declared.sections.filter(
    (section) => !counted.after.includes(section) && !texts.has(textOf(section)),
  );
  // The record is the truth: a package that the manifests named and the reporter lacked stays out.
  const lacked = old.locals.filter(
    (local) =>
      project.record?.localPackages &&
      local.version === undefined &&
      !installed?.has(local.package.name ?? ''),
  );
  const locals = now.locals.filter(
    (local) => !lacked.some((other) => other.package.path === local.package.path),
  );
  return {
    before: old,
    after: { ...now, locals },
    ignored: ignored.map(({ id }) => id),
    origins: [...origins].sort(),
  };
}

interface Tree {
  own: Local[];
  owners: Package[];
  declared: Declarations;
}

function needsOf({ own, owners, declared }: Tree, sections: DeclaredSection[]): Needs {
  const locals = new Map(own.map((local) => [local.package.path, local]));
  for (const { package: named, extras } of sections.flatMap((section) => section.locals)) {
    const known = locals.get(named.path) ?? {
      package: named,
      editable: true,
      version: undefined,
      extras: [],
    };
    locals.set(named.path, { ...known, extras: [...known.extras, ...extras] });
  }
  return {
    root: declared.root,
    owners,
    locals: [...locals.values()].filter((local) => local.version !== undefined || !isVirtual(local.package)),
    requirements: sections.flatMap((section) => section.requirements),
    constraints: [...declared.constraints, ...sections.flatMap((section) => section.constraints)],
    overrides: declared.overrides,
    indexes: [...declared.indexes, ...sections.flatMap((section) => section.indexes)],
    findLinks: sections
      .flatMap((section) => section.findLinks)
      .map((link) => (repositoryPath('.', link) ? posix.join(guestPaths.repo, link) : link)),
  };
}

/** The repository's packages that the reporter had installed or, where the capsule cannot tell, would have. */
async function ownPackages(
  project: Project,
  capsule: Capsule,
  files: ProjectFiles,
  installed: Versions | undefined,
): Promise<Local[]> {
  const recorded = await Promise.all(
    (project.record?.localPackages ?? []).map(async ({ path, editable, version }) => ({
      package: await readPackage(files, repositoryPath('.', path) ?? '.'),
      editable,
      version,
      extras: [],
    })),
  );
  const locals: Local[] = recorded.filter((local) => isProject(local.package));
  const root = await readPackage(files, project.folder);
  if (!isProject(root) || locals.some((local) => local.package.path === root.path)) return locals;
  // A copy from an index or a wheel would be stale, so the tree takes its place.
  const version = root.name && installed?.get(root.name);
  const isKnown = project.record?.localPackages !== undefined;
  const isGuessed =
    !isKnown && (!capsule.resolved.python || project.manager === 'uv') && isBuildable(root, project);
  return version || isGuessed
    ? [...locals, { package: root, editable: !isKnown, version, extras: [] }]
    : locals;
}

function isBuildable({ pyproject, hasSetupFile }: Package, { manager }: Project): boolean {
  const isForced = manager === 'uv' && tableAt(pyproject, 'tool', 'uv').package === true;
  return Boolean(pyproject['build-system']) || (hasSetupFile && manager !== 'uv') || isForced;
}

function isVirtual({ pyproject }: Package): boolean {
  const { uv, poetry } = tableAt(pyproject, 'tool');
  return tableAt(uv).package === false || tableAt(poetry)['package-mode'] === false;
}

function textOf({ id, requirements, constraints }: DeclaredSection): string {
  return [id, ...[...requirements, ...constraints].map(formatRequirement)].join('\n');
}
