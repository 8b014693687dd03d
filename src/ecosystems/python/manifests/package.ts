import { posix } from 'node:path';
import { textOf } from '../../../support/shapes.js';
import type { ProjectFiles } from '../../ecosystem.js';
import { normaliseName, parseRequirements, type Requirement } from '../requirement.js';
import { located } from './locations.js';
import { poetryRequirements } from './poetry.js';
import { itemsOf, readToml, type Table, tableAt, textsOf } from './toml.js';

/** What a folder's `pyproject.toml`, `setup.py` and `setup.cfg` say, as far as that is known without a build. */
export interface Package {
  path: string;
  name: string | undefined;
  pyproject: Table;
  hasSetupFile: boolean;
  /** Only its build backend can tell its dependencies. */
  dynamic: boolean;
  requirements: Requirement[];
  /** Poetry narrows `project.dependencies` by its own table. */
  poetryConstraints: Requirement[];
  extras: Map<string, Requirement[]>;
  groups: Map<string, Requirement[]>;
  buildRequirements: string[];
}

export async function readPackage(files: Pick<ProjectFiles, 'read'>, path: string): Promise<Package> {
  const [pyproject, script, settings] = await Promise.all([
    readToml(files, posix.join(path, 'pyproject.toml')),
    files.read(posix.join(path, 'setup.py')),
    files.read(posix.join(path, 'setup.cfg')),
  ]);
  const project = tableAt(pyproject, 'project');
  const poetry = tableAt(pyproject, 'tool', 'poetry');
  const poetryTable = tableAt(poetry, 'dependencies');
  const hasSetupFile = script !== null || /^\[(?:metadata|options)\]/m.test(settings ?? '');
  const name = textOf(project.name ?? poetry.name) ?? setupName(script, settings);
  const read = (list: unknown): Requirement[] =>
    parseRequirements(textsOf(list)).map((requirement) => located(requirement, path));
  const fromPoetry = poetryRequirements(poetryTable, path);
  const optional = poetryRequirements(poetryTable, path, true);
  const extras = [
    ...Object.entries(tableAt(project, 'optional-dependencies')).map(([extra, list]) =>
      entry(extra, read(list)),
    ),
    ...Object.entries(tableAt(poetry, 'extras')).map(([extra, names]) =>
      entry(
        extra,
        optional.filter((one) => textsOf(names).map(normaliseName).includes(one.name)),
      ),
    ),
  ];
  const leftToBackend = textsOf(project.dynamic).some((field) => field.endsWith('dependencies'));
  return {
    path,
    name: name && normaliseName(name),
    pyproject,
    hasSetupFile,
    dynamic: !poetry.dependencies && (pyproject.project ? leftToBackend : hasSetupFile),
    requirements: project.dependencies ? read(project.dependencies) : fromPoetry,
    poetryConstraints: project.dependencies ? [...fromPoetry, ...optional] : [],
    extras: new Map(extras),
    groups: readGroups(pyproject, path, read),
    buildRequirements: buildRequirementsOf(pyproject),
  };
}

/** False for a folder that has no such files, or only tools' settings in them. */
export function isProject({ pyproject, hasSetupFile }: Package): boolean {
  const { poetry, uv } = tableAt(pyproject, 'tool');
  return hasSetupFile || Boolean(pyproject.project ?? pyproject['dependency-groups'] ?? poetry ?? uv);
}

function setupName(script: string | null, settings: string | null): string | undefined {
  const metadata = settings?.split(/^\[/m).find((section) => section.startsWith('metadata]')) ?? '';
  const call = script?.slice(script.lastIndexOf('setup(')) ?? '';
  const [, literal, variable] = /\bname ?= ?(?:["']([\w.-]+)["']|(\w+))/.exec(call) ?? [];
  const assigned = variable && new RegExp(`^${variable} ?= ?["']([\\w.-]+)["']`, 'm').exec(script ?? '')?.[1];
  return /^name *[=:] *([\w.-]+)/m.exec(metadata)?.[1] ?? literal ?? assigned;
}

function readGroups(
  pyproject: Table,
  path: string,
  read: (list: unknown) => Requirement[],
): Map<string, Requirement[]> {
  const declared = new Map(
    Object.entries(tableAt(pyproject, 'dependency-groups')).map(([name, list]) => entry(name, itemsOf(list))),
  );
  const flatten = (name: string, seen: Set<string>): Requirement[] => {
    if (seen.has(name)) return [];
    seen.add(name);
    return (declared.get(name) ?? []).flatMap((item) => {
      const included = textOf(tableAt(item)['include-group']);
      return included ? flatten(normaliseName(included), seen) : read(item);
    });
  };
  const groups = new Map([...declared.keys()].map((name) => [name, flatten(name, new Set())]));
  const add = (name: string, requirements: Requirement[]): void => {
    if (requirements.length > 0) groups.set(name, [...(groups.get(name) ?? []), ...requirements]);
  };
  const poetry = tableAt(pyproject, 'tool', 'poetry');
  add('dev', read(tableAt(pyproject, 'tool', 'uv')['dev-dependencies']));
  add('dev', poetryRequirements(tableAt(poetry, 'dev-dependencies'), path));
  for (const [name, group] of Object.entries(tableAt(poetry, 'group'))) {
    add(normaliseName(name), poetryRequirements(tableAt(group, 'dependencies'), path));
  }
  return groups;
}

function buildRequirementsOf(pyproject: Table): string[] {
  const system = tableAt(pyproject, 'build-system');
  if (!system.requires) return ['setuptools', 'wheel'];
  // These backends ask for it only once an editable build has begun.
  const late = /^(?:hatchling|pdm)\./.test(textOf(system['build-backend']) ?? '') ? ['editables'] : [];
  return [...textsOf(system.requires), ...late];
}

function entry<T>(name: string, value: T): [string, T] {
  return [normaliseName(name), value];
}
