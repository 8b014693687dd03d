import { posix } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import { textOf } from '../../support/shapes.js';
import type { ProjectFiles } from '../ecosystem.js';
import { textsOf } from './manifest.js';
import type { Project } from './project.js';

/** Keyed by each file's content. The haste map beside it goes by modification times. */
export const JEST_TRANSFORMS = '/tmp/jest_*/jest-transform-cache-*';
const SETTINGS_FILE =
  /(?:^|\/)(?:\.babelrc|\.swcrc|\.browserslistrc|(?:babel|jest|webpack)\.config)(?:\.\w+)?$/;
/** Transformers for swc and esbuild read these, and leave them out of their keys. */
const TYPESCRIPT_SETTINGS = /(?:^|\/)[jt]sconfig[^/]*\.json$/;
// jest's key does not cover the project's own transformers and plugins, nor other files that one reads.
const OWN_TRANSFORMER =
  /\b(?:transform|presets?|plugins|projects|extends)\b[^\]}]{0,2000}["'`](?:\.\.?\/|<rootDir>)|(?:require(?:\.resolve)?\(|import\(|from )["'`]\./;
const PACKAGED_PRESET = /\bpreset["']?\s*:\s*["']ts-jest[\w/-]*["']/g;
const COMPUTES_PATHS = /__dirname|import\.meta|process\.cwd|readFile|path\.(?:join|resolve)/;
const READS_OTHER_FILES =
  /macro|preval|codegen|inline-|dotenv|graphql|astTransformers|jest-preset|vue|svelte|react-app|expo\b|next\/|module-resolver/;

interface CompileCaches {
  paths: string[];
  /** Its keys leave out the files that an entry imports. */
  holdsTsJest: boolean;
  /** A hit in these may be out of date. */
  unsound: string[];
}

const NONE: CompileCaches = { paths: [], holdsTsJest: false, unsound: [] };

/** Caches that the baseline may fill for a fix, because a hit is what compiling again would give. */
export async function compileCaches(
  project: Project,
  captured: Project,
  argv: string[],
): Promise<CompileCaches> {
  const uses = (name: string): boolean =>
    Object.values(project.requests.workspaces).some((specs) => name in specs);
  const caches = [
    ...(uses('jest') ? [JEST_TRANSFORMS] : []),
    ...(uses('babel-loader')
      ? [posix.join(guestPaths.repo, project.folder, 'node_modules/.cache/babel-loader')]
      : []),
  ];
  const commands = [
    argv.join(' '),
    ...project.workspaces.flatMap(({ manifest }) => Object.values(textsOf(manifest.scripts))),
  ];
  const hasOtherSettings = commands.some(
    (command) => command.includes('jest') && / (?:-c|--config|--transform)\b/.test(command),
  );
  if (caches.length === 0) return NONE;
  const [now, before, typesNow, typesBefore] = await Promise.all([
    transformSettings(project),
    transformSettings(captured),
    textOfFiles(project.files, TYPESCRIPT_SETTINGS),
    textOfFiles(captured.files, TYPESCRIPT_SETTINGS),
  ]);
  if (now !== before || typesNow !== typesBefore) return NONE;
  const reachesSource =
    [OWN_TRANSFORMER, COMPUTES_PATHS, READS_OTHER_FILES].some((sign) =>
      sign.test(now.replace(PACKAGED_PRESET, '')),
    ) || namesOwnPackage(now, project);
  // Only the imports that name a file can be followed, to drop what ts-jest made of that file.
  const holdsTsJest = now.includes('ts-jest');
  const hasMappedImports = project.workspaces.length > 1 || /"(?:paths|rootDirs)"/.test(typesNow);
  return hasOtherSettings || reachesSource || (holdsTsJest && hasMappedImports)
    ? { ...NONE, unsound: caches }
    : { ...NONE, paths: caches, holdsTsJest };
}

async function transformSettings({ files, workspaces }: Project): Promise<string> {
  const fields = workspaces.map(({ manifest }) =>
    JSON.stringify([manifest.jest, manifest.babel, manifest.browserslist]),
  );
  return [await textOfFiles(files, SETTINGS_FILE), ...fields].join('\n');
}

async function textOfFiles(files: ProjectFiles, pattern: RegExp): Promise<string> {
  const paths = files.paths.filter((path) => pattern.test(path));
  return (await Promise.all(paths.map((path) => files.read(path)))).join('\n');
}

/** A plugin from a workspace or a linked folder is the project's source too. */
function namesOwnPackage(settings: string, { workspaces, requests }: Project): boolean {
  const members = workspaces.slice(1).flatMap(({ manifest }) => textOf(manifest.name) ?? []);
  const linked = Object.values(requests.workspaces).flatMap((specs) =>
    Object.keys(specs).filter((name) => /^(?:file:|link:|portal:|\.)/.test(specs[name] ?? '')),
  );
  // Babel lets `@a/babel-plugin-b` be written `@a/b`, and `@a/babel-plugin` just `@a`.
  const spellings = [...members, ...linked].flatMap((name) => [
    name,
    name.replace(/babel-(?:plugin|preset)-|\/babel-(?:plugin|preset)$/, ''),
  ]);
  const quoted = new Set(settings.match(/(?<=["'`:])(?:@[\w.-]+\/)?[\w.@-]+/g));
  return spellings.some((spelling) => quoted.has(spelling));
}
