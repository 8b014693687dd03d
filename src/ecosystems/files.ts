// What the languages, taken together, say of a path.
import { escapePattern } from '../support/escape-pattern.js';
import { ecosystems } from './index.js';

const all = ecosystems.map(({ files = {} }) => files);

export const installedFolders = all.flatMap(({ installed = [] }) => installed);
/** Names, `*` allowed, of all that installs and tools make again. */
export const remadeNames = [...installedFolders, ...all.flatMap(({ generated = [] }) => generated)];
export const generatedMarkers = all.flatMap(({ markers = [] }) => markers);
export const projectNames = all.flatMap(({ projectName }) => (projectName ? [projectName] : []));
export const loginSettings = all.flatMap(({ logins }) => logins ?? []);

const EXTENSIONS = new Set(ecosystems.flatMap(({ extensions }) => extensions));
const INSTALL_FILE = new RegExp(
  `(?:^|/)(?:${all.flatMap(({ install = [] }) => install.map(({ source }) => source)).join('|')})$`,
);
const REMADE = new RegExp(
  `(?:^|/)(?:${remadeNames.map((name) => name.split('*').map(escapePattern).join('[^/]*')).join('|')})(?:/|$)`,
);

export function isSourceFile(path: string): boolean {
  return EXTENSIONS.has(/\.(\w+)$/.exec(path)?.[1] ?? '');
}

/**
 * Whether the path is that of a manifest, a lockfile, or a package manager's settings or own program. Every
 * other file is source, whichever setting names it: a capsule's diff can add the setting.
 */
export function isInstallFile(path: string): boolean {
  return INSTALL_FILE.test(path);
}

/** Whether an install or a tool makes it again. */
export function isGenerated(path: string): boolean {
  return REMADE.test(path);
}

export function isVendoredTool(path: string): boolean {
  return all.some(({ vendored }) => vendored?.test(path));
}

export function isInstalledProgram(path: string): boolean {
  return all.some(({ installedProgram }) => installedProgram?.test(path));
}

/** The first folder on a path that an install fills, with all before it and a slash. */
export function installedFolderOf(path: string): string | undefined {
  const parts = path.split('/').slice(0, -1);
  const at = parts.findIndex((part) => installedFolders.includes(part));
  return at < 0 ? undefined : `${parts.slice(0, at + 1).join('/')}/`;
}
