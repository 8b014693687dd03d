import { posix } from 'node:path';
import type { PlanInput } from '../ecosystem.js';
import { overlayOf, toolsOf } from './command.js';
import { type Demands, KINDS } from './demands.js';
import type { DynamicPackages, PinTask, ResolveTask } from './machine/job.js';
import { readLock } from './manifests/lockfile.js';
import type { Needs, NeedsOfTrees } from './needs.js';
import { lockfileOf, type Project } from './project.js';
import {
  admits,
  anyVersionOf,
  formatRequirement,
  type Requirement,
  type Versions,
  withOneAlternative,
} from './requirement.js';

export interface Situation extends NeedsOfTrees {
  input: PlanInput;
  project: Project;
  /** The capsule's packages. Undefined when it names none. */
  installed: Versions | undefined;
}

const OTHER_SYSTEMS =
  /^(?:pywin32|pypiwin32|pywinpty|windows-curses|win32-setctime|winloop|wmi|comtypes|appnope|pyobjc(?:-.*)?|tensorflow-(?:macos|metal|intel))$/;
/** pip installs one package at a time, which takes minutes for a system-wide Python. uv places the same files. */
const MOST_PINS_FOR_PIP = 50;
const SYSTEM_MARKER = /sys_platform|platform_system|platform_machine|os_name/;
/** The files that a build backend may read requirements from. */
const BACKEND_INPUT = /(?:^|\/)(?:setup\.(?:py|cfg)|pyproject\.toml)$|(?:req|dep|constraint).*\.(?:txt|in)$/i;

export function pinTask({ input, project, installed, before, after }: Situation): PinTask | null {
  if (!installed) return null;
  const { os, command } = input.capsule;
  const isForeign = os.platform !== 'linux' || os.arch !== input.arch;
  const [own, fixOwn] = [namesOfLocals(before), namesOfLocals(after)];
  const pins = [...installed]
    .filter(([name]) => !own.includes(name) && !(isForeign && OTHER_SYSTEMS.test(name)))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const isPinned = ({ name }: Requirement): boolean => pins.some(([pinned]) => pinned === name);
  const needed = [...before.overrides, ...before.requirements, ...toolsOf(command.argv).map(anyVersionOf)]
    .filter(isPinned)
    .map(({ name, url, marker }) => ({ ...anyVersionOf(name), url, marker }));
  const conditional = before.requirements.filter(
    ({ marker = '' }) => isForeign && SYSTEM_MARKER.test(marker),
  );
  const unpinned = [...installed.keys()].filter((name) => !isPinned(anyVersionOf(name)));
  return {
    kind: 'pin',
    pins,
    withPip: project.manager === 'pip' && pins.length <= MOST_PINS_FOR_PIP,
    needed: distinct(needed),
    conditional: distinct([...conditional, ...overlayOf(command.argv)])
      .filter((one) => !isPinned(one))
      .map((one) => withOneAlternative(one, [])),
    absent: [...new Set([...own, ...fixOwn, ...unpinned, ...(project.record?.missing ?? [])])].sort(),
  };
}

/** Null when the pins are all there is to install. */
export async function resolveTask(situation: Situation): Promise<ResolveTask | null> {
  const { input, project, installed } = situation;
  const { capsule, files, capturedFiles, replacement } = input;
  const isUnpinned = !installed || !input.pin;
  const lockfile = lockfileOf(project);
  const dynamic = await dynamicPackages(situation, isUnpinned);
  const lockChanged = lockfile && (await files.read(lockfile)) !== (await capturedFiles.read(lockfile));
  const textOf = (needs: Needs): string =>
    KINDS.map((kind) => distinct(needs[kind]).map(formatRequirement)).join('\n');
  if (
    !(
      isUnpinned ||
      dynamic ||
      lockChanged ||
      replacement ||
      textOf(situation.before) !== textOf(situation.after)
    )
  ) {
    return null;
  }
  const tools = toolsOf(capsule.command.argv);
  const implied = installed
    ? []
    : [
        ...[...tools, ...(project.manager === 'pip' ? ['pip'] : [])].map(anyVersionOf),
        ...overlayOf(capsule.command.argv),
      ];
  const demands = async (needs: Needs, tree: PlanInput['files']): Promise<Demands> => {
    const locked = await readLock(tree, lockfile);
    const likelyVersions = ({ name }: Requirement): (string | undefined)[] => [
      isUnpinned ? undefined : installed.get(name),
      locked.find((entry) => entry.name === name)?.version,
    ];
    const plain = (list: Requirement[]): Requirement[] =>
      distinct(list.map((one) => withOneAlternative(one, likelyVersions(one))));
    return {
      requirements: plain([...needs.requirements, ...implied]),
      constraints: plain(needs.constraints),
      overrides: plain(needs.overrides),
      locked,
    };
  };
  const before = await demands(situation.before, capturedFiles);
  const isLocked = before.requirements.every((requirement) =>
    before.locked.some(({ name, version }) => name === requirement.name && admits(requirement, version)),
  );
  return {
    kind: 'resolve',
    before,
    after: await demands(situation.after, files),
    unpinned: isUnpinned ? { date: isLocked && !dynamic ? undefined : capsule.createdAt } : undefined,
    locals: [...new Set([situation.before, situation.after].flatMap(namesOfLocals))].sort(),
    tools,
    replacement,
    dynamic,
  };
}

async function dynamicPackages(
  situation: Situation,
  isUnpinned: boolean,
): Promise<DynamicPackages | undefined> {
  const { input, before, after, installed } = situation;
  const candidates = [before, after].flatMap(({ owners, locals }) => [
    ...owners,
    ...locals.map((local) => local.package),
  ]);
  const paths = [...new Set(candidates.filter(({ dynamic }) => dynamic).map(({ path }) => path))];
  if (paths.length === 0) return undefined;
  const capturedManifests: DynamicPackages['capturedManifests'] = [];
  for (const path of new Set([...input.files.paths, ...input.capturedFiles.paths])) {
    if (!BACKEND_INPUT.test(path) || paths.every((folder) => posix.relative(folder, path).startsWith('..')))
      continue;
    const text = await input.capturedFiles.read(path);
    if (text !== (await input.files.read(path))) capturedManifests.push([path, text]);
  }
  if (!isUnpinned && capturedManifests.length === 0) return undefined;
  const extrasOf = (path: string): string[] =>
    after.locals.find((local) => local.package.path === path)?.extras ?? [];
  return {
    packages: paths.map((path) => ({ path, extras: extrasOf(path) })),
    guessFromInstalled: installed !== undefined,
    capturedManifests,
  };
}

function namesOfLocals({ locals }: Needs): string[] {
  return locals.flatMap((local) => local.package.name ?? []);
}

function distinct(requirements: Requirement[]): Requirement[] {
  const byText = new Map(requirements.map((requirement) => [formatRequirement(requirement), requirement]));
  return [...byText].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, requirement]) => requirement);
}
