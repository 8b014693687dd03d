import { guestPaths } from '../../support/guest-paths.js';
import type { InstallPlan, PlanInput } from '../ecosystem.js';
import { toolsNamed } from './command.js';
import { installInputs } from './inputs.js';
import { installStep } from './install.js';
import { lifecycleSteps } from './lifecycle.js';
import { readManifest } from './locate.js';
import { loadProject, needsResolving } from './project.js';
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
  const inputs = await installInputs(project, registries);
  Object.assign(inputs.files, homeSettings(registries));
  const resolving = needsResolving(project);
  return {
    ...base,
    inputs: inputs.paths,
    dependencies: [installStep(project, { inputs, resolving, before: resolving ? capsule.createdAt : null })],
    project: lifecycleSteps(project, inputs.bins),
  };
}
