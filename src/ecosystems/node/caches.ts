import { textsOf } from './manifest.js';
import type { Project } from './project.js';

/** Node checks each entry against the source that it was made from. */
const NODE_CACHE = '/tmp/node-compile-cache';
/** Keyed by each file's content. The haste map beside it goes by modification times. */
const JEST_TRANSFORMS = '/tmp/jest_0/jest-transform-cache-*';
const SETTINGS_FILE = /(?:^|\/)(?:\.babelrc|\.swcrc|\.browserslistrc|(?:babel|jest)\.config)(?:\.\w+)?$/;
// jest's key does not cover the project's own transformers and plugins, nor other files that one reads.
const OWN_TRANSFORMER =
  /\b(?:transform|presets?|plugins|projects)\b[^\]}]{0,2000}["'](?:\.\.?\/|<rootDir>)|(?:require\(|from )["']\./;
const READS_OTHER_FILES =
  /macro|preval|codegen|inline-|dotenv|graphql|ts-jest|jest-preset|vue|svelte|react-app|expo|next/;

/** Caches that the baseline may fill for a fix, because a hit is what compiling again would give. */
export async function compileCaches(project: Project, captured: Project, argv: string[]): Promise<string[]> {
  const usesJest = Object.values(project.requests.workspaces).some((specs) => 'jest' in specs);
  const commands = [
    argv.join(' '),
    ...project.workspaces.flatMap(({ manifest }) => Object.values(textsOf(manifest.scripts))),
  ];
  const hasOtherSettings = commands.some(
    (command) => command.includes('jest') && / (?:-c|--config|--transform)\b/.test(command),
  );
  if (!usesJest || hasOtherSettings) return [NODE_CACHE];
  const [now, before] = await Promise.all([transformSettings(project), transformSettings(captured)]);
  const isSound =
    now === before && !OWN_TRANSFORMER.test(now) && !READS_OTHER_FILES.test(now.replaceAll('export', ''));
  return isSound ? [NODE_CACHE, JEST_TRANSFORMS] : [NODE_CACHE];
}

async function transformSettings({ files, workspaces }: Project): Promise<string> {
  const paths = files.paths.filter((path) => SETTINGS_FILE.test(path));
  const texts = await Promise.all(paths.map((path) => files.read(path)));
  const fields = workspaces.map(({ manifest }) =>
    JSON.stringify([manifest.jest, manifest.babel, manifest.browserslist]),
  );
  return [...texts, ...fields].join('\n');
}
