import { posix } from 'node:path';
import { listSome } from '../../support/list-some.js';
import { isRecord, own, textOf } from '../../support/shapes.js';
import { shellWord } from '../../support/shell.js';
import { wordsReached } from './command.js';
import { inBuildOrder, installCommands } from './lifecycle.js';
import { type Manifest, projectSpecs, textsOf } from './manifest.js';
import type { Project, Workspace } from './project.js';

const BUILD_SCRIPTS = ['build', 'compile', 'prepublishOnly'];
const ENTRY_ENDINGS = ['', '.js', '.ts', '/index.js', '/index.ts'];

/**
 * Names the workspaces that others load from build output, which git does not hold and no install makes.
 * twin does not build them unasked: many test runners are set to read the source, and a build can take minutes.
 */
export function unbuiltNotes(project: Project): string[] {
  const { workspaces, manager, root } = project;
  const [home] = workspaces;
  const isBuiltOnInstall = wordsReached([], [root]).some((word) => BUILD_SCRIPTS.includes(word));
  if (isBuiltOnInstall) return [];
  const needed = new Set(workspaces.flatMap(({ manifest }) => Object.keys(projectSpecs(manifest))));
  const unbuilt = inBuildOrder(workspaces).filter(
    (each) =>
      needed.has(textOf(each.manifest.name) ?? '') &&
      lacksEntry(project, each) &&
      installCommands(project, each).length === 0,
  );
  if (unbuilt.length === 0) return [];
  const builds = (home && buildScriptOf(root) ? [home] : unbuilt).flatMap(({ folder, manifest }) => {
    const [path, script] = [posix.join(project.folder, folder), buildScriptOf(manifest)];
    if (!script) return [];
    return path === '.' ? `${manager} run ${script}` : `(cd ${shellWord(path)} && ${manager} run ${script})`;
  });
  if (builds.length === 0) return [];
  const names = listSome(unbuilt.map(({ manifest }) => textOf(manifest.name) ?? ''));
  return [
    `Git does not hold the built files of ${names}. If the command needs them, pass --setup ${shellWord(builds.join(' && '))}.`,
  ];
}

export function buildScriptOf({ scripts }: Manifest): string | undefined {
  return BUILD_SCRIPTS.find((name) => own(textsOf(scripts), name));
}

/** Whether the file that an import of the workspace loads is missing from the tree. */
export function lacksEntry({ files, folder: home }: Project, { folder, manifest }: Workspace): boolean {
  const entry = exportedFile(manifest.exports) ?? textOf(manifest.main);
  if (!entry) return false;
  return !ENTRY_ENDINGS.some((ending) => files.has(posix.join(home, folder, entry + ending)));
}

function exportedFile(exports: unknown): string | undefined {
  let target = exports;
  while (isRecord(target)) target = target['.'] ?? target.default ?? target.import ?? target.require;
  return textOf(target);
}
