import { isDeepStrictEqual } from 'node:util';
import { guestPaths } from '../../support/guest-paths.js';
import type { InstallPlan, PlanInput } from '../ecosystem.js';
import { compileCaches } from './caches.js';
import { toolsNamed } from './command.js';
import { installInputs } from './inputs.js';
import { berryStateSteps, installStep } from './install.js';
import { lifecycleSteps } from './lifecycle.js';
import { readManifest } from './locate.js';
import { pinStep } from './pin/step.js';
import { loadProject, needsResolving, type Project } from './project.js';
import { homeSettings, managerEnv } from './settings.js';
import { readSetup, toolchainsFor } from './setup.js';

export async function plan(input: PlanInput): Promise<InstallPlan | null> {
  const { capsule, files, capturedFiles, registries } = input;
  const setup = await readSetup(capsule, capturedFiles);
  if (!setup) return null;
  const { installer, folders } = setup;
  const project = installer && (await loadProject(files, installer));
  const manifests = await Promise.all(folders.map((folder) => readManifest(capturedFiles, folder)));
  const tools = toolsNamed(
    [...capsule.command.argv, installer?.manager ?? '', 'install', 'prepare'],
    manifests,
  );
  const base: InstallPlan = {
    toolchains: toolchainsFor(tools, setup, capsule),
    inputs: [],
    dependencies: [],
    project: [],
    path: [],
    env: managerEnv(tools, project, registries),
    compileCaches: [],
    downloadCaches: [`${guestPaths.home}/.npm`],
    notes: setup.notes,
  };
  if (!project) return base;
  const captured = files === capturedFiles ? project : await loadProject(capturedFiles, project);
  return {
    ...base,
    ...(await stepsFor(input, project, captured)),
    compileCaches: await compileCaches(project, captured, capsule.command.argv),
  };
}

async function stepsFor(
  input: PlanInput,
  project: Project,
  captured: Project,
): Promise<Pick<InstallPlan, 'inputs' | 'dependencies' | 'project'>> {
  const inputs = await installInputs(project, input.registries);
  Object.assign(inputs.files, homeSettings(input.registries));
  const resolving = needsResolving(project);
  const before = resolving ? input.capsule.createdAt : null;
  // What a fix asks for anew is free of the date, which only the pin step can tell from the rest.
  const asksTheSame = isDeepStrictEqual(project.requests, captured.requests);
  const install = installStep(project, { inputs, resolving, before: asksTheSame ? before : null });
  const pin = await pinStep(input, { project, captured, before });
  const dependencies = pin ? [install, pin] : [install];
  const scripts = lifecycleSteps(project, inputs.bins);
  if (
    project.dialect !== 'berry' ||
    !(pin || !project.lockfile || !isDeepStrictEqual(project.settings, captured.settings))
  ) {
    return { inputs: inputs.paths, dependencies, project: scripts };
  }
  const { save, restore } = berryStateSteps(project);
  return { inputs: inputs.paths, dependencies: [...dependencies, save], project: [restore, ...scripts] };
}
