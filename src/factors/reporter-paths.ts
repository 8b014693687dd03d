import type { Capsule } from '../capsule/schema.js';
import { installedFolderOf } from '../ecosystems/files.js';
import { escapePattern } from '../support/escape-pattern.js';
import { guestPaths } from '../support/guest-paths.js';

/** Rewrites each mention of the reporter's project folder, and a leading `~`, to the machine's. */
export function mapPaths(text: string, capsule: Capsule): string {
  const root = projectRoot(capsule)
    ?.replaceAll('\\', '/')
    .replace(/(?<!\/)\/$/, '');
  const isWindows = capsule.os.platform === 'win32';
  const pattern = root && escapePattern(root).replaceAll('/', '[/\\\\]');
  const mention = new RegExp(
    `(?<=^|[\\s"'=:;,(]|^-[A-Za-z]|file://)(?:(?<=file://)/)?${pattern}(?![^\\s"':;,)/\\\\])([^\\s"';]*)`,
    isWindows ? 'gi' : 'g',
  );
  const inMachine = (_: string, rest: string): string =>
    guestPaths.repo + (isWindows ? rest.replaceAll('\\', '/') : rest);
  const mapped = root ? text.replace(mention, inMachine) : text;
  return mapped.replace(/^~(?=[/\\])/, guestPaths.home);
}

/** Whether a mapped path names something that only the reporter's computer has. */
export function isReporterPath(path: string): boolean {
  return /^([/~]|[a-z]:[/\\]|\\\\)/i.test(path) && !`${path}/`.startsWith(`${guestPaths.repo}/`);
}

/** Other programs do not record the folder, but a path in the command can give it away. */
function projectRoot({ command, repo }: Capsule): string | undefined {
  if (command.root !== undefined) return command.root.length <= 1024 ? command.root : undefined;
  const name = repo?.remote
    ?.split(/[/:]/)
    .at(-1)
    ?.replace(/\.git$/, '');
  const paths = command.argv.map((word) => word.replaceAll('\\', '/'));
  for (const path of paths.filter((word) => word.length <= 1024 && isReporterPath(word))) {
    const named = name ? path.lastIndexOf(`/${name}/`) : -1;
    if (name && named >= 0) return path.slice(0, named + name.length + 1);
    const installed = installedFolderOf(path);
    if (!installed || !/\/\.?bin\/|\/Scripts\//.test(path.slice(installed.length - 1))) continue;
    const folder = installed.replace(/\/[^/]+\/$/, '');
    return folder.endsWith(`/${command.cwd}`) ? folder.slice(0, -command.cwd.length - 1) : folder;
  }
  return undefined;
}
