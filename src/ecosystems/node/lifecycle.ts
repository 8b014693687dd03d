import { posix } from 'node:path';
import { textOf } from '../../support/shapes.js';
import { shellCommand, shellWord } from '../../support/shell.js';
import type { Step } from '../ecosystem.js';
import { reusable } from '../reusable.js';
import { inBuildEnvironment } from './install.js';
import type { ManagerKind } from './manager-kind.js';
import { projectSpecs, textsOf } from './manifest.js';
import type { Project, Workspace } from './project.js';

/** The scripts that an install runs. Each manager but Berry runs a script's `pre` and `post` hooks with it. */
const EVENTS: Record<ManagerKind, string[]> = {
  npm: ['install', 'prepublish', 'prepare'],
  yarn: ['install', 'prepublish', 'prepare'],
  pnpm: ['install', 'prepare'],
  bun: ['install', 'prepare'],
  berry: ['install'],
};
// Git hooks and manager checks change nothing that a test can see, and would cost a layer for each fix.
const NO_EFFECT =
  /^(?:(?:npx|pnpm|yarn|bunx)(?: -y| --yes| exec| dlx)? )?(?:is-ci \|\| )?(?:husky(?: install)?(?: \.husky)?|simple-git-hooks|lefthook install|only-allow \w+)(?: \|\| (?:true|exit 0))?$/;

/** The project's own install scripts, which need its source. `bins` are its workspaces' programs. */
export function lifecycleSteps(project: Project, bins: string[]): Step[] {
  const runs = inBuildOrder(project.workspaces).flatMap((workspace) =>
    installCommands(project, workspace).map(
      (command) => `(cd ${shellWord(`./${workspace.folder}`)}; ${command})`,
    ),
  );
  const step = { id: 'node-scripts', cwd: project.folder };
  if (runs.length > 0) {
    const chmod = makeExecutable(bins);
    const lines = [...runs.flatMap((run) => [...chmod, run]), ...chmod];
    const title = "run the project's install scripts";
    return [{ ...step, title, isOptional: true, ...inBuildEnvironment(project, lines) }];
  }
  // Any step here costs each fix a layer, which a program that is committed as executable does not need.
  const plain = bins.filter((bin) => {
    const path = posix.join(project.folder, bin);
    return project.files.has(path) && !project.files.isExecutable?.(path);
  });
  return makeExecutable(plain).map((script) =>
    reusable({ ...step, title: "link the workspaces' programs", script }),
  );
}

function makeExecutable(paths: string[]): string[] {
  return paths.length > 0 ? [`${shellCommand(['chmod', '-f', '+x', '--', ...paths])} || true`] : [];
}

export function ignoresScripts({ npmrc, settings, managerKind }: Project): boolean {
  return managerKind !== 'berry' && (npmrc['ignore-scripts'] ?? settings.ignoreScripts) === 'true';
}

/** What an install runs in a workspace's folder. */
export function installCommands(project: Project, { folder, manifest }: Workspace): string[] {
  if (ignoresScripts(project)) return [];
  const { files, folder: home, manager, managerKind } = project;
  const scripts = textsOf(manifest.scripts);
  const matters = (name: string): boolean =>
    Boolean(scripts[name]?.trim()) && !NO_EFFECT.test(scripts[name]?.trim() ?? '');
  const isAddon = files.has(posix.join(home, folder, 'binding.gyp')) && manifest.gypfile !== false;
  return EVENTS[managerKind].flatMap((event) => {
    if (event === 'prepublish' && folder !== '.') return [];
    const names = [`pre${event}`, event, `post${event}`].filter(matters);
    const commands = (names.includes(event) && managerKind !== 'berry' ? [event] : names).map(
      (name) => `${manager} run ${name}`,
    );
    const buildsAddon = event === 'install' && isAddon && !scripts.install && !scripts.preinstall;
    return buildsAddon ? ['node-gyp rebuild', ...commands] : commands;
  });
}

/** Each wanted workspace after those that it depends on. By default all of them, and the root last. */
export function inBuildOrder(
  workspaces: Workspace[],
  wanted = [...workspaces.slice(1), workspaces[0]],
): Workspace[] {
  const byName = new Map(workspaces.map((workspace) => [textOf(workspace.manifest.name), workspace]));
  const seen = new Set<Workspace | undefined>();
  const visit = (workspace: Workspace | undefined): Workspace[] => {
    if (!workspace || seen.has(workspace)) return [];
    seen.add(workspace);
    return [
      ...Object.keys(projectSpecs(workspace.manifest)).flatMap((name) => visit(byName.get(name))),
      workspace,
    ];
  };
  return wanted.flatMap(visit);
}
