import { posix } from 'node:path';
import semver from 'semver';
import type { Capsule } from '../../capsule/schema.js';
import { TwinError } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { textOf } from '../../support/shapes.js';
import { shellWord } from '../../support/shell.js';
import type { InstallPlan, Libraries, PackInput, Step } from '../ecosystem.js';
import { defaults } from './defaults.js';
import { inBuildEnvironment } from './install.js';
import { inBuildOrder } from './lifecycle.js';
import { readManifest } from './locate.js';
import type { ManagerKind } from './manager-kind.js';
import { type Manifest, parseManifest, textsOf } from './manifest.js';
import { plan } from './plan.js';
import { loadProject, type Project } from './project.js';
import { readSetup } from './setup.js';
import { buildScriptOf, lacksEntry } from './workspace-builds.js';

/** Today's build tools rarely start on an older Node, whatever the library itself supports. */
const BUILD_NODES = '>=20';
const USUAL_NODE = '22';
const PACK: Record<ManagerKind, string> = {
  npm: `npm pack --pack-destination ${guestPaths.library}`,
  pnpm: `pnpm pack --pack-destination ${guestPaths.library}`,
  yarn: `yarn pack --filename ${guestPaths.library}/package.tgz`,
  berry: `yarn pack --out ${guestPaths.library}/package.tgz`,
  bun: `bun pm pack --destination ${guestPaths.library}`,
};

export const libraries: Libraries = {
  manifests: ['package.json'],
  normalise: (name) => name,
  async inFolder(files, folder) {
    if (!files.has(posix.join(folder, 'package.json'))) return null;
    return { name: textOf((await readManifest(files, folder)).name) ?? '' };
  },
  async inArchive(_fileName, read) {
    const text = await read('package.json');
    return text === null ? null : { name: textOf(parseManifest(text)?.name) ?? '' };
  },
  pack,
};

/** The library's own install, as its maintainer would run it, then its build and `pack`. */
async function pack({ folder, files, ...input }: PackInput): Promise<InstallPlan> {
  const capsule = await asOwnProject({ ...input, folder, files });
  const [installer] = (await readSetup(capsule, files))?.installers ?? [];
  const install = await plan({ ...input, capsule, files, capturedFiles: files, pin: false });
  if (!installer || !install) throw new TwinError('bad-library', 'the library has no package.json');
  const project = await loadProject(files, installer);
  return { ...install, project: [...install.project, await packStep(project, folder)] };
}

async function asOwnProject({ capsule, files, folder, resolveAt }: PackInput): Promise<Capsule> {
  const bare: Capsule = {
    ...capsule,
    origin: 'sandbox',
    createdAt: resolveAt,
    command: { ...capsule.command, argv: ['node'], cwd: folder },
    ...{ runtimes: {}, tools: {}, packageManagers: [], resolved: {} },
  };
  const declared = (await defaults(bare, files))?.runtimes.node ?? '*';
  const reporters = capsule.runtimes.node ?? '';
  if (!semver.satisfies(reporters, BUILD_NODES) || !semver.satisfies(reporters, declared))
    return { ...bare, runtimes: { node: semver.subset(USUAL_NODE, declared) ? USUAL_NODE : declared } };
  const { npm } = capsule.tools;
  return { ...bare, runtimes: { node: reporters }, tools: npm ? { npm } : {} };
}

async function packStep(project: Project, folder: string): Promise<Step> {
  const from = (path: string, command: string): string =>
    `(cd ${shellWord(posix.join(guestPaths.repo, path))}; ${command})`;
  const builds = (await toBuild(project, folder)).flatMap(({ path, manifest }) => {
    const script = buildScriptOf(manifest);
    return script ? from(path, `${project.manager} run ${script}`) : [];
  });
  return {
    id: 'node-pack',
    title: 'build and pack the library',
    ...inBuildEnvironment(project, [
      `mkdir -p ${guestPaths.library}`,
      ...builds,
      from(folder, PACK[project.managerKind]),
    ]),
  };
}

/** The package, after the workspaces that it needs. The root stands in for one that cannot build itself. */
async function toBuild(project: Project, folder: string): Promise<{ path: string; manifest: Manifest }[]> {
  const { files, workspaces, folder: home } = project;
  const manifest = await readManifest(files, folder);
  const member = workspaces.find((workspace) => posix.join(home, workspace.folder) === folder);
  if (!member) return [{ path: folder, manifest }];
  const scripts = textsOf(manifest.scripts);
  const buildsItself = buildScriptOf(manifest) ?? scripts.prepack ?? scripts.prepare;
  if (!buildsItself && lacksEntry(project, member)) return [{ path: home, manifest: project.root }];
  return inBuildOrder(workspaces, [member]).map((each) => ({ ...each, path: posix.join(home, each.folder) }));
}
