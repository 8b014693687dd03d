import { posix } from 'node:path';
import { listSome } from '../../support/list-some.js';
import type { ProjectFiles } from '../ecosystem.js';
import { CONDA_FILES, type CondaPackage, readCondaPackages } from './manifests/conda.js';
import type { Situation } from './tasks.js';

// A machine gets a conda environment's Python packages from the index. There, the name of any other conda
// package, such as `graphviz`, belongs to something else or to nothing.

/** The conda packages that a fix asks something new of, and that the index cannot stand in for. */
export async function unreadCondaChanges(situation: Situation): Promise<string[]> {
  const { before, after, others } = await condaPackages(situation);
  return after
    .filter(({ spec }) => !before.some((one) => one.spec === spec))
    .filter(({ name, requirement }) => !requirement || others.includes(name))
    .map(({ spec }) => `the conda package ${spec}`);
}

export async function condaNotes(situation: Situation): Promise<string[]> {
  const { before, after, others } = await condaPackages(situation);
  const added = after
    .map(({ name }) => name)
    .filter((name) => !situation.installed?.has(name) && !before.some((one) => one.name === name));
  return [
    others.length > 0 &&
      `twin installs only the Python packages of a conda environment, and the reporter had none by these names: ${listSome(others)}.`,
    added.length > 0 &&
      `The conda packages that the fix adds are taken from the Python index, where a name may mean something else: ${listSome(added)}.`,
  ].filter((note) => note !== false);
}

/** `others` are listed in the reporter's file, and were not among their Python packages. */
async function condaPackages({
  input,
  project,
  installed,
}: Situation): Promise<{ before: CondaPackage[]; after: CondaPackage[]; others: string[] }> {
  const paths =
    project.manager === 'conda' ? CONDA_FILES.map((name) => posix.join(project.folder, name)) : [];
  const read = async (files: ProjectFiles): Promise<CondaPackage[]> =>
    (await Promise.all(paths.map((path) => readCondaPackages(files, path)))).flat();
  const [before, after] = await Promise.all([read(input.capturedFiles), read(input.files)]);
  return { before, after, others: before.map(({ name }) => name).filter((name) => !installed?.has(name)) };
}
