import { isDeepStrictEqual } from 'node:util';
import semver from 'semver';
import { guestPaths } from '../../../support/guest-paths.js';
import { guestProgram } from '../../../support/package.js';
import { recordOf, textOf } from '../../../support/shapes.js';
import type { PlanInput, Step } from '../../ecosystem.js';
import { patchedDependencies } from '../inputs.js';
import { inBuildEnvironment, type Resolving, WORK_FOLDER } from '../install.js';
import { ignoresScripts } from '../lifecycle.js';
import type { Versions } from '../lockfiles/lockfile.js';
import { splitSpec, textListOf } from '../manifest.js';
import type { Project } from '../project.js';
import { isPackageName } from '../registry/packument.js';
import { projectScopes } from '../settings.js';
import type { PinJob, VersionLists } from './job.js';

const PNPM_HOOKS = ['.pnpmfile.cjs', '.pnpmfile.mjs'];

export interface Trees {
  project: Project;
  captured: Project;
  /** The reporter's other installs, whose packages the capsule lists too. */
  neighbours: Project[];
}

/** Null when the plain install is sure to give the capsule's versions. */
export async function pinStep(
  input: PlanInput,
  trees: Trees,
  { before, asksTheSame }: Resolving,
): Promise<Step | null> {
  const { project, captured, neighbours } = trees;
  const [locked, capturedLocked] = [lockedIn(project), lockedIn(captured)];
  const { pins, drifted, relocked } = releaseByLockfile(
    capturedVersions(input, trees),
    capturedLocked,
    locked,
  );
  const differs = [...pins].some(([name, versions]) => {
    const expected = [...versions, ...(relocked.get(name) ?? [])];
    const held = locked.get(name) ?? [];
    return held.length !== expected.length || held.some((version) => !expected.includes(version));
  });
  if (!differs && !before && !input.replacement && (asksTheSame || pins.size === 0)) return null;

  const job: PinJob = {
    managerKind: project.managerKind,
    registries: {
      npm: input.registries.npm,
      npmScopes: { ...input.registries.npmScopes, ...ownScopes(project, input) },
    },
    pins: listed(pins),
    drifted: listed(drifted),
    relocked: listed(relocked),
    locked: listed(locked),
    extraneous: neighbours.length > 0 ? [] : extraneous(pins, captured),
    requests: project.requests,
    capturedRequests: asksTheSame ? null : captured.requests,
    before,
    builds: allowedBuilds(project),
    unsafe: await unsafeSwaps(project, captured),
    replacement: input.replacement ?? null,
  };
  const [program, jobFile] = [`${WORK_FOLDER}/pin.cjs`, `${WORK_FOLDER}/pins.json`];
  return {
    id: 'node-pin',
    title: input.replacement
      ? `install the fixed ${input.replacement.name}`
      : "pin the capsule's package versions",
    ...(input.replacement && { usesReplacement: true }),
    cwd: project.folder,
    files: { [program]: guestProgram('node-pin'), [jobFile]: JSON.stringify(job) },
    ...inBuildEnvironment(project, [`${guestPaths.node} ${program} ${jobFile}`, `rm ${program}`]),
  };
}

/** A captured version that was the locked one gives way when the fix locks another. */
function releaseByLockfile(
  captured: Versions,
  before: Versions,
  after: Versions,
): Record<'pins' | 'drifted' | 'relocked', Versions> {
  const [pins, drifted, relocked] = [new Map(), new Map(), new Map()];
  for (const [name, versions] of captured) {
    const [was, is] = [before.get(name) ?? [], after.get(name) ?? []];
    const asLocked = versions.filter((version) => was.includes(version));
    const isReplaced = (version: string): boolean =>
      was.includes(version) && is.length > 0 && !is.includes(version);
    pins.set(
      name,
      versions.filter((version) => !isReplaced(version)),
    );
    drifted.set(
      name,
      versions.filter((version) => !was.includes(version)),
    );
    if (asLocked.length > 0)
      relocked.set(
        name,
        is.filter((version) => !was.includes(version) && !versions.includes(version)),
      );
  }
  return { pins, drifted, relocked };
}

function lockedIn({ lockfile }: Project): Versions {
  return lockfile?.parsed?.versions ?? new Map();
}

/** Other programs also list the project's own workspaces, which no registry has. */
function capturedVersions(
  { capsule, pin, replacement }: PlanInput,
  { captured, neighbours }: Trees,
): Versions {
  const local = new Set(
    captured.workspaces.map(({ manifest }) => `${textOf(manifest.name)}@${textOf(manifest.version)}`),
  );
  const locked = lockedIn(captured);
  const versions: Versions = new Map();
  for (const [name, listed] of Object.entries((pin && capsule.resolved.node) || {})) {
    const isLocked = (version: string): boolean => locked.get(name)?.includes(version) === true;
    const isPublishable = (version: string): boolean =>
      isPackageName(name) && semver.valid(version) !== null && !local.has(`${name}@${version}`);
    const isNeighbours = (version: string): boolean =>
      neighbours.some((other) => lockedIn(other).get(name)?.includes(version));
    const usable = listed.filter(
      (version) => isLocked(version) || (isPublishable(version) && !isNeighbours(version)),
    );
    if (usable.length > 0 && name !== replacement?.name) versions.set(name, [...new Set(usable)]);
  }
  return versions;
}

/** Only a lockfile shows that nothing asked for a package, and only a flat tree lets code load it. */
function extraneous(pins: Versions, captured: Project): string[] {
  if (!captured.lockfile?.parsed || captured.managerKind === 'pnpm' || captured.managerKind === 'berry')
    return [];
  const requested = new Set(Object.values(captured.requests.workspaces).flatMap(Object.keys));
  return [...pins.keys()].filter((name) => !lockedIn(captured).has(name) && !requested.has(name)).sort();
}

function ownScopes(project: Project, { registries }: PlanInput): Record<string, string> {
  return Object.fromEntries(
    Object.entries(projectScopes(project)).filter(([scope]) => !(scope in registries.npmScopes)),
  );
}

function allowedBuilds(project: Project): string[] | null {
  if (ignoresScripts(project)) return [];
  const { managerKind, root, settings } = project;
  const major = semver.major(project.version);
  const approved = (rules: unknown): string[] =>
    Object.entries(recordOf(rules)).flatMap(([key, value]) =>
      String(value) === 'true' ? splitSpec(key).name : [],
    );
  if (managerKind === 'npm' && major >= 12) return approved(root.allowScripts);
  if (managerKind === 'bun' && root.trustedDependencies) return textListOf(root.trustedDependencies);
  const { onlyBuiltDependencies, allowBuilds, dangerouslyAllowAllBuilds } = {
    ...recordOf(root.pnpm),
    ...settings,
  };
  if (
    managerKind !== 'pnpm' ||
    String(dangerouslyAllowAllBuilds) === 'true' ||
    (major < 10 && !onlyBuiltDependencies)
  )
    return null;
  return [...textListOf(onlyBuiltDependencies), ...approved(allowBuilds)];
}

async function unsafeSwaps(project: Project, captured: Project): Promise<Record<string, string>> {
  const patched = Object.keys(patchedDependencies(project)).map(splitSpec);
  const unsafe = Object.fromEntries(
    patched.filter(({ range }) => !semver.valid(range)).map(({ name }) => [name, 'the project patches it']),
  );
  const hooksOf = ({ files, folder }: Project): Promise<unknown> =>
    Promise.all(PNPM_HOOKS.map((name) => files.read(folder === '.' ? name : `${folder}/${name}`)));
  if (project.managerKind === 'pnpm' && !isDeepStrictEqual(await hooksOf(project), await hooksOf(captured))) {
    unsafe['*'] = "the fix changes pnpm's hooks, and twin cannot tell which versions they allow";
  }
  if (
    captured.lockfile &&
    project.lockfile &&
    !captured.lockfile.parsed &&
    project.lockfile.text !== captured.lockfile.text
  ) {
    unsafe['*'] = `the fix changes ${captured.lockfile.path}, which twin cannot read`;
  }
  return unsafe;
}

/** In one order, so that equal packages give equal steps. */
function listed(versions: Versions): VersionLists {
  const entries = [...versions].filter(([, list]) => list.length > 0).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([name, list]) => [name, list.toSorted()]));
}
