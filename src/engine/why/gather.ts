import { readdir, readFile, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { isRepositoryFile } from '../../capsule/paths.js';
import type { Capsule } from '../../capsule/schema.js';
import { isVariableName } from '../../capsule/variables.js';
import type { Reporter } from '../../capture/host-capture.js';
import { isRemade, listIgnored } from '../../capture/source/ignored.js';
import { isLocation } from '../../ecosystems/variables.js';
import { isText } from '../../support/is-text.js';
import type { PrivateFile, PrivateVariable } from './private-item.js';

const MAX_FILES = 2000;
const MAX_FILE_BYTES = 512 * 1024;
const MAX_TOTAL_BYTES = 32 * 1024 * 1024;
const MAX_FOLDERS = 2000;
const MAX_SETTINGS_BYTES = 64 * 1024;

/** No rerun can do without these, or they say nothing. */
const ALWAYS_THERE =
  /^(?:_|SHLVL|OLDPWD|TWIN_\w+|SYSTEMROOT|COMSPEC|PATHEXT|WINDIR|USERPROFILE|(?:LOCAL)?APPDATA)$/i;
/** Keys, histories, caches and installed programs are no settings. */
const NO_SETTING =
  /^\.(?:cache|local|npm|nvm|pyenv|rustup|volta|sdkman|asdf|gnupg|mozilla|Trash|git|oh-my-zsh|vscode[^/]*)(?:\/|$)|^\.ssh\/(?!config$)|history|hst$|\.(?:log|lock|pid|sqlite|db)$|viminfo|compdump|^\.config\/(?:google-chrome|chromium|Code|Slack|discord)\//;

export function privateVariables({ env }: Reporter, capsule: Capsule): PrivateVariable[] {
  const isRecorded = (name: string): boolean =>
    capsule.env[name]?.value !== undefined || capsule.env[name]?.state === 'empty';
  return Object.entries(env).flatMap(([name, value]) => {
    const isPrivate =
      isVariableName(name) && !isRecorded(name) && !isLocation(name) && !ALWAYS_THERE.test(name);
    return isPrivate && value !== undefined ? { kind: 'variable', name, value } : [];
  });
}

/** The project's files that the capsule lacks: ignored or untracked. */
export async function privateProjectFiles({ project }: Reporter, capsule: Capsule): Promise<PrivateFile[]> {
  const { repo, files = [], bundle = [] } = capsule;
  const held = new Set([...files, ...bundle].map(({ path }) => path));
  const entries = project.isRepository
    ? [...(repo?.untracked ?? []), ...(await listIgnored(project))]
    : await readdir(project.root);
  const isWanted = (path: string): boolean => !isRemade(path) && !held.has(path) && isRepositoryFile(path);
  return readFiles(
    project.root,
    entries.map((path) => path.replace(/\/$/, '')),
    isWanted,
  );
}

/** Text files whose path starts with a dot, near the top of the home folder or of `.config`. */
export async function homeSettings({ home, project }: Reporter): Promise<PrivateFile[]> {
  const entries = (await readdir(home).catch(() => [])).filter((name) => name.startsWith('.'));
  const isWanted = (path: string): boolean =>
    path.split('/').length <= (path.startsWith('.config/') ? 4 : 2) &&
    !NO_SETTING.test(path) &&
    isRepositoryFile(path) &&
    join(home, path) !== project.root;
  return (await readFiles(home, entries, isWanted, MAX_SETTINGS_BYTES))
    .filter(({ content }) => isText(content))
    .map((file) => ({ ...file, name: `~/${file.name}` }));
}

/** The shallowest first, up to the limits. */
async function readFiles(
  root: string,
  entries: string[],
  isWanted: (path: string) => boolean,
  maxFileBytes = MAX_FILE_BYTES,
): Promise<PrivateFile[]> {
  const queue = entries.filter(isWanted);
  const files: PrivateFile[] = [];
  let [bytes, folders] = [0, 0];
  for (const name of queue) {
    if (files.length >= MAX_FILES || bytes > MAX_TOTAL_BYTES) break;
    const found = await stat(join(root, name)).catch(() => null);
    if (found?.isDirectory() && folders++ < MAX_FOLDERS) {
      const inside = await readdir(join(root, name)).catch(() => []);
      queue.push(
        ...inside
          .slice(0, MAX_FILES)
          .map((each) => posix.join(name, each))
          .filter(isWanted),
      );
    }
    const content =
      found?.isFile() && found.size <= maxFileBytes && (await readFile(join(root, name)).catch(() => null));
    if (!found || !content) continue;
    files.push({ kind: 'file', name, content, executable: (found.mode & 0o100) !== 0 });
    bytes += content.length;
  }
  return files;
}
