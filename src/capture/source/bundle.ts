import { existsSync } from 'node:fs';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { isRepositoryFile } from '../../capsule/paths.js';
import type { EmbeddedFile } from '../../capsule/schema.js';
import { generatedMarkers, isGenerated } from '../../ecosystems/files.js';
import { isLoneToken } from '../../redaction/file-contents.js';
import type { Redactor } from '../../redaction/index.js';
import { type TwinError, usageError } from '../../support/errors.js';
import { listSome } from '../../support/list-some.js';
import { embedFile, readHead, startsLikeCapsule } from './embed.js';
import { isPrivateFile } from './private-files.js';
import { entriesOf, type Project } from './project.js';
import type { Source } from './source.js';

const MAX_BUNDLE_BYTES = 1024 * 1024;
const MAX_BUNDLE_FILES = 5000;

/** Whether or not the reproduction has a .gitignore that says so. */
const isLeftOut = (path: string): boolean => isGenerated(path) || /(^|\/)\.(git|DS_Store)(\/|$)/.test(path);

/** The project's unignored text files, and the included ones, in place of a commit. */
export async function bundleProject(
  project: Project,
  { out, included }: { out: string; included: EmbeddedFile[] },
  redactor: Redactor,
): Promise<Source> {
  const { root } = project;
  const tracked = new Set(project.isRepository ? entriesOf(await project.git(['ls-files', '-z'])) : []);
  const others = await listOthers(project);
  const taken = new Set([out, ...included.map(({ path }) => path)]);
  const paths = [...new Set([...tracked, ...others])].filter((path) => !taken.has(path)).sort();
  const bundle = [...included];
  const leftOut: string[] = [];
  let bytes = 0;
  for (const path of paths.filter((entry) => existsSync(join(root, entry)))) {
    const file = isRepositoryFile(path) ? await readHead(root, path) : null;
    if (file && startsLikeCapsule(file.head)) continue;
    const isPrivate = !tracked.has(path) && (isPrivateFile(path) || isLoneToken(String(file?.head), path));
    if (!file || file.head.includes(0) || isPrivate) {
      leftOut.push(path);
      continue;
    }
    bytes += file.size;
    if (bytes > MAX_BUNDLE_BYTES) throw tooLarge(`its text files pass 1 MB at ${path}`);
    bundle.push(await embedFile(root, path, redactor));
  }
  const warning = `The bundle leaves out binary files, links, keys and private settings: ${listSome(leftOut)}. Add a file that the command needs with --include-file.`;
  return { repo: null, bundle, warnings: leftOut.length > 0 ? [warning] : [] };
}

async function listOthers({ root, isRepository, git }: Project): Promise<string[]> {
  const paths: string[] = [];
  if (isRepository) paths.push(...entriesOf(await git(['ls-files', '-z', '--others', '--exclude-standard'])));
  else await walk(root, '', [], paths);
  return paths.filter((path) => !isLeftOut(path) && !isInGeneratedFolder(root, path));
}

/** Lists a folder as git would, for a reporter who may have no git. */
async function walk(root: string, folder: string, outer: [string, Ignore][], paths: string[]): Promise<void> {
  const patterns = await readFile(join(root, folder, '.gitignore'), 'utf8').catch(() => '');
  const rules: [string, Ignore][] = [[folder, ignore({ allowRelativePaths: true }).add(patterns)], ...outer];
  for (const entry of await readdir(join(root, folder), { withFileTypes: true }).catch(() => [])) {
    const path = `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`;
    const nearestRuling = rules
      .map(([base, matcher]) => matcher.test(path.slice(base.length)))
      .find(({ ignored, unignored }) => ignored || unignored);
    if (nearestRuling?.ignored || isLeftOut(path) || isInGeneratedFolder(root, path)) continue;
    if (entry.isDirectory()) await walk(root, path, rules, paths);
    else if (paths.push(path) > MAX_BUNDLE_FILES) throw tooLarge(`it has over ${MAX_BUNDLE_FILES} files`);
  }
}

function isInGeneratedFolder(root: string, path: string): boolean {
  const top = path.slice(0, path.indexOf('/') + 1);
  return top !== '' && generatedMarkers.some((marker) => existsSync(join(root, top, marker)));
}

function tooLarge(cause: string): TwinError {
  return usageError(
    `the project is too large for --bundle: ${cause}`,
    'List what the command does not need in .gitignore, or push the project and capture without --bundle.',
  );
}
