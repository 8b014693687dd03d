import { posix } from 'node:path';
import { compare } from '@renovatebot/pep440';
import type { Capsule } from '../../capsule/schema.js';
import { textOf } from '../../support/shapes.js';
import type { ProjectDefaults, ProjectFiles } from '../ecosystem.js';
import { ancestorsOf } from '../paths.js';
import { readLock } from './manifests/lockfile.js';
import { poetrySpecifier } from './manifests/poetry.js';
import { readToml, tableAt } from './manifests/toml.js';
import { lockfileOf, projectOf } from './project.js';
import { isRelease } from './requirement.js';

export async function defaults(capsule: Capsule, files: ProjectFiles): Promise<ProjectDefaults | null> {
  const project = await projectOf(capsule, files);
  if (!project) return null;
  const python = await declaredPython(files, project.folder);
  const locked = (await readLock(files, lockfileOf(project))).filter(({ name, version }) =>
    isRelease(name, version),
  );
  const captured = capsule.resolved.python;
  // A lock also covers other systems and unused extras, so it is laid over what the reporter had. Of several
  // versions of one name, theirs wins, and then the newest.
  const rank = ({ name, version }: (typeof locked)[number]): number => Number(captured?.[name] === version);
  const versions = locked
    .filter(({ name }) => !captured || Object.hasOwn(captured, name))
    .sort((a, b) => rank(a) - rank(b) || compare(a.version, b.version))
    .map(({ name, version }) => [name, version]);
  return {
    runtimes: python ? { python } : {},
    tools: {},
    supported: await supportedPython(files, project.folder),
    resolved: locked.length > 0 ? { python: { ...captured, ...Object.fromEntries(versions) } } : {},
  };
}

/** The version in `.python-version`, else the range in `pyproject.toml`, as toolchains write ranges. */
export async function declaredPython(files: ProjectFiles, folder: string): Promise<string | undefined> {
  for (const ancestor of ancestorsOf(folder)) {
    const text = await files.read(posix.join(ancestor, '.python-version'));
    const [, version] = /^(?:cpython[-@])?(\d+(?:\.\d+){0,2})/m.exec(text ?? '') ?? [];
    if (version) return version;
  }
  return supportedPython(files, folder);
}

async function supportedPython(files: ProjectFiles, folder: string): Promise<string | undefined> {
  const pyproject = await readToml(files, posix.join(folder, 'pyproject.toml'));
  const setup = await Promise.all(
    ['setup.cfg', 'setup.py'].map((name) => files.read(posix.join(folder, name))),
  );
  const range =
    textOf(tableAt(pyproject, 'project')['requires-python']) ??
    /\bpython_requires *= *["']?([<>=~][\d<>=~!.,* ]+)/.exec(setup.join('\n'))?.[1] ??
    poetrySpecifier(textOf(tableAt(pyproject, 'tool', 'poetry', 'dependencies').python) ?? '');
  const translate = (clause: string): string =>
    clause
      .replace(/^~=(\d+\.\d+)$/, '^$1')
      .replace('~=', '~')
      .replace('==', '');
  const alternatives = range
    .replaceAll(' ', '')
    .split('||')
    .map((alternative) =>
      alternative
        .split(',')
        .filter((clause) => /^[<>=~]/.test(clause))
        .map(translate)
        .join(' '),
    );
  return alternatives.join(' || ') || undefined;
}
