import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { guestPaths } from '../../support/guest-paths.js';
import { textOf } from '../../support/shapes.js';
import type { InstallPlan, PlanInput } from '../ecosystem.js';
import { compileCaches } from './caches.js';
import { toolsAmong, wordsReached } from './command.js';
import { installInputs, manifestsOf } from './inputs.js';
import { berryStateSteps, installStep } from './install.js';
import { lifecycleSteps } from './lifecycle.js';
import { readManifest } from './locate.js';
import { pinStep, type Trees } from './pin/step.js';
import { loadProject, needsResolving, type Project } from './project.js';
import { managerEnv } from './settings.js';
import { readSetup, toolchainsFor } from './setup.js';
import { dropStaleEntries } from './ts-jest.js';
import { unbuiltNotes } from './workspace-builds.js';

/** Where `npx`, `pnpm dlx` and `bunx` keep what they fetch. */
const DOWNLOAD_CACHES = [
  ...['.npm', '.cache/pnpm', '.bun/install/cache'].map((path) => `${guestPaths.home}/${path}`),
  '/tmp/bunx-*',
];

export async function plan(input: PlanInput): Promise<InstallPlan | null> {
  const { capsule, files, capturedFiles, registries } = input;
  const { argv } = capsule.command;
  const setup = await readSetup(capsule, capturedFiles);
  if (!setup) return null;
  const pairs = await Promise.all(
    setup.installers.map(async (installer) => {
      const captured = await loadProject(capturedFiles, installer);
      return { captured, project: files === capturedFiles ? captured : await loadProject(files, installer) };
    }),
  );
  const holders = pairs.filter(({ project }) => holds(project, input.replacement?.name ?? ''));
  const replaced = holders.length > 0 ? holders : pairs.slice(0, 1);
  const installs = await Promise.all(
    pairs.map((pair) => {
      const neighbours = pairs.filter((other) => other !== pair).map(({ captured }) => captured);
      const replacement = replaced.includes(pair) ? input.replacement : undefined;
      return stepsFor({ ...input, replacement }, { ...pair, neighbours });
    }),
  );
  const manifests = [
    ...(await Promise.all(setup.folders.map((folder) => readManifest(capturedFiles, folder)))),
    ...pairs.flatMap(({ captured }) => captured.workspaces.map(({ manifest }) => manifest)),
  ];
  const projects = pairs.map(({ project }) => project);
  const toolchains = toolchainsFor(toolsAmong(wordsReached(argv, manifests)), setup, capsule).map((tool) => {
    const users = projects.filter(({ manager }) => manager === tool.name);
    return users.length > 0 && users.every(holdsOwnYarn) ? { ...tool, isLauncher: true } : tool;
  });
  const caches = await Promise.all(
    pairs.map(({ project, captured }) => compileCaches(project, captured, argv)),
  );
  return {
    toolchains,
    inputs: installs.flatMap(({ inputs }) => inputs),
    quoted: installs.flatMap(({ quoted = [] }) => quoted),
    dependencies: installs.flatMap(({ dependencies }) => dependencies),
    project: installs.toReversed().flatMap(({ project }) => project),
    path: [],
    env: managerEnv(toolchains, projects, registries),
    compileCaches: [...new Set(caches.flatMap(({ paths }) => paths))],
    unsoundCaches: [...new Set(caches.flatMap(({ unsound }) => unsound))],
    ...(caches.some(({ holdsTsJest }) => holdsTsJest) && {
      dropStale: (before, edited) => dropStaleEntries([before, files], edited),
    }),
    downloadCaches: DOWNLOAD_CACHES,
    notes: [...setup.notes, ...pairs.flatMap(({ captured }) => unbuiltNotes(captured))],
  };
}

function holdsOwnYarn({ files, folder, settings }: Project): boolean {
  const path = textOf(settings.yarnPath);
  return path ? files.has(posix.join(folder, path)) : false;
}

function holds({ lockfile, requests }: Project, name: string): boolean {
  const isRequested = Object.values(requests.workspaces).some((specs) => Object.hasOwn(specs, name));
  return isRequested || lockfile?.parsed?.versions.has(name) === true;
}

async function stepsFor(
  input: PlanInput,
  trees: Trees,
): Promise<Pick<InstallPlan, 'inputs' | 'quoted' | 'dependencies' | 'project'>> {
  const { project, captured } = trees;
  const inputs = await installInputs(project, input.registries);
  const before = needsResolving(project) ? input.capsule.createdAt : null;
  const asksTheSame = isDeepStrictEqual(project.requests, captured.requests);
  const install = installStep(project, { inputs, before, asksTheSame });
  const pin = await pinStep(input, trees, { before, asksTheSame });
  const dependencies = pin ? [install, pin] : [install];
  const scripts = lifecycleSteps(project, inputs.bins);
  const keepsLockfile =
    !pin &&
    inputs.paths.includes(project.lockfile?.path ?? '') &&
    asksTheSame &&
    isDeepStrictEqual(project.settings, captured.settings);
  // The pins are worked out from the captured tree's manifests too.
  const sent = { inputs: inputs.paths, quoted: [...inputs.quoted, ...manifestsOf(captured)] };
  if (project.managerKind !== 'berry' || keepsLockfile) return { ...sent, dependencies, project: scripts };
  const { save, restore } = berryStateSteps(project);
  return { ...sent, dependencies: [...dependencies, save], project: [restore, ...scripts] };
}
