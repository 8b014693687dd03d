import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Capsule, PackageManager } from '../../capsule/schema.js';
import type { ProjectFiles } from '../ecosystem.js';
import { ancestorsOf, programName } from '../paths.js';
import { commandInvocation, optionValues, runsOtherLanguage } from './command.js';
import { CONDA_FILES } from './manifests/conda.js';
import { repositoryPath } from './manifests/locations.js';
import { isProject, readPackage } from './manifests/package.js';
import { requirementsFilesIn } from './manifests/requirements-file.js';
import { readToml, type Table, tableAt, textsOf } from './manifests/toml.js';

const MANAGERS = ['uv', 'poetry', 'conda', 'pip'] as const;
export type Manager = (typeof MANAGERS)[number];

export interface Project {
  /** From the repository root, which is `.`. For a member of a uv workspace, the workspace's. */
  folder: string;
  manager: Manager;
  /** What twin's own capture noted. */
  record?: PackageManager;
}

type Command = Pick<Capsule['command'], 'argv' | 'cwd'>;

/** The Python project behind a capsule's command. Null when neither uses Python. */
export async function projectOf(capsule: Capsule, files: ProjectFiles): Promise<Project | null> {
  const listed = capsule.packageManagers.filter(({ ecosystem }) => ecosystem === 'python');
  const record = listed.find(({ directory }) => directory !== undefined);
  if (record) {
    const manager = MANAGERS.find((name) => name === record.name) ?? 'pip';
    return { folder: repositoryPath('.', record.directory ?? '.') ?? '.', manager, record };
  }
  const { argv } = capsule.command;
  const runsPython =
    commandInvocation(argv).length > 0 ||
    Object.hasOwn(capsule.resolved.python ?? {}, programName(argv[0] ?? ''));
  const lacksPython = !capsule.runtimes.python && Object.keys(capsule.runtimes).length > 0;
  if (!runsPython && lacksPython) return null;
  const found = await findProjectFolder(capsule.command, files);
  if (!runsPython && (found === undefined || (await isAside(argv, files, found)))) return null;
  const folder = found ?? '.';
  return { folder, manager: await managerOf(argv, files, folder) };
}

/** The nearest folder with a manifest: from where the command runs or, failing that, from what it is given. */
export async function findProjectFolder(command: Command, files: ProjectFiles): Promise<string | undefined> {
  for (const folder of candidateFolders(command)) {
    if (await holdsProject(files, folder)) return (await workspaceAround(files, folder)) ?? folder;
  }
  return undefined;
}

/** A requirements file beside another language's project is usually there for its docs or scripts. */
export async function isAside(argv: string[], files: ProjectFiles, folder: string): Promise<boolean> {
  return runsOtherLanguage(argv) && !isProject(await readPackage(files, folder));
}

export function candidateFolders({ argv, cwd }: Command): string[] {
  const words = commandInvocation(argv);
  const told = optionValues(words, '--project', '--directory', '-C', '-P');
  const given = words.filter((word) => !word.startsWith('-')).map((word) => word.replace(/::.*/, ''));
  const starts = [...told, '.', ...given].flatMap((path) => repositoryPath(cwd, path) ?? []);
  return [...new Set(starts.flatMap(ancestorsOf))];
}

/** `installers` are the programs that the environment's packages name as theirs, where that is known. */
export async function managerOf(
  argv: string[],
  files: ProjectFiles,
  folder: string,
  installers?: string[],
): Promise<Manager> {
  const program = programName(commandInvocation(argv)[0] ?? '');
  const { tool, project } = await readToml(files, posix.join(folder, 'pyproject.toml'));
  if (program === 'poetry' || (program === 'uv' && project)) return program;
  const candidates = (['uv', 'poetry'] as const).filter((name) => installers?.includes(name) ?? true);
  return (
    candidates.find((name) => files.has(posix.join(folder, `${name}.lock`))) ??
    candidates.find((name) => tableAt(tool)[name] || (installers && name === 'poetry')) ??
    (installers?.includes('conda') ? 'conda' : 'pip')
  );
}

export function lockfileOf({ folder, manager }: Project): string | undefined {
  return manager === 'uv' || manager === 'poetry' ? posix.join(folder, `${manager}.lock`) : undefined;
}

/** Tells whether a folder is a member of the uv workspace that `pyproject` declares in `root`. */
export function workspaceMembership(pyproject: Table, root: string): (folder: string) => boolean {
  const workspace = tableAt(pyproject, 'tool', 'uv', 'workspace');
  const globs = (list: unknown): string[] =>
    textsOf(list).flatMap((glob) => repositoryPath(root, glob) ?? []);
  const matches = picomatch(globs(workspace.members), { ignore: globs(workspace.exclude), noextglob: true });
  return (folder) => matches(folder);
}

async function holdsProject(files: ProjectFiles, folder: string): Promise<boolean> {
  const has = (name: string): boolean => files.has(posix.join(folder, name));
  if (['Pipfile', ...CONDA_FILES].some(has) || requirementsFilesIn(files.paths, folder).length > 0)
    return true;
  return ['pyproject.toml', 'setup.py', 'setup.cfg'].some(has) && isProject(await readPackage(files, folder));
}

async function workspaceAround(files: ProjectFiles, member: string): Promise<string | undefined> {
  for (const folder of ancestorsOf(member).slice(1)) {
    const pyproject = await readToml(files, posix.join(folder, 'pyproject.toml'));
    if (workspaceMembership(pyproject, folder)(member)) return folder;
  }
  return undefined;
}
