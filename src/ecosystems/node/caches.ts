import { posix } from 'node:path';
import { guestPaths } from '../../support/guest-paths.js';
import { textsOf } from './manifest.js';
import type { Project } from './project.js';

/** Keyed by each file's content. The haste map beside it goes by modification times. */
const JEST_TRANSFORMS = '/tmp/jest_0/jest-transform-cache-*';
const SETTINGS_FILE =
  /(?:^|\/)(?:\.babelrc|\.swcrc|\.browserslistrc|(?:babel|jest|webpack)\.config)(?:\.\w+)?$/;
// jest's key does not cover the project's own transformers and plugins, nor other files that one reads.
const OWN_TRANSFORMER =
  /\b(?:transform|presets?|plugins|projects)\b[^\]}]{0,2000}["'](?:\.\.?\/|<rootDir>)|(?:require\(|from )["']\./;
const READS_OTHER_FILES =
  /macro|preval|codegen|inline-|dotenv|graphql|ts-jest|jest-preset|vue|svelte|react-app|expo\b|next\//;

/** Caches that the baseline may fill for a fix, because a hit is what compiling again would give. */
export async function compileCaches(project: Project, captured: Project, argv: string[]): Promise<string[]> {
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
  if (caches.length === 0 || hasOtherSettings) return [];
  const [now, before] = await Promise.all([transformSettings(project), transformSettings(captured)]);
  const isSound = now === before && !OWN_TRANSFORMER.test(now) && !READS_OTHER_FILES.test(now);
  return isSound ? caches : [];
}

async function transformSettings({ files, workspaces }: Project): Promise<string> {
  const paths = files.paths.filter((path) => SETTINGS_FILE.test(path));
  const texts = await Promise.all(paths.map((path) => files.read(path)));
  const fields = workspaces.map(({ manifest }) =>
    JSON.stringify([manifest.jest, manifest.babel, manifest.browserslist]),
  );
  return [...texts, ...fields].join('\n');
}
