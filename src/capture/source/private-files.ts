import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { findInFile } from '../../redaction/file-contents.js';
import { isDotenvFile, isPrivateDotenv, isSecretFile } from '../../redaction/file-kinds.js';
import type { Variables } from '../../redaction/known-values.js';
import { entriesOf, type Project } from './project.js';

const MAX_DOTENV_BYTES = 1024 * 1024;
const MAX_KEY_FILE_BYTES = 4096;
const MAX_KEY_FILES = 100;
const MAX_PLAIN_FOLDERS = 50;

interface PrivateValues {
  dotenvValues: Variables[];
  fileSecrets: string[];
}

/** A file that stays with the reporter unless they committed it. */
export function isPrivateFile(path: string): boolean {
  return isPrivateDotenv(path) || isSecretFile(path);
}

/** What the project's `.env` and key files hold and its commit does not, since the command may print it. */
export async function readPrivateValues(
  project: Project,
  ignored: Promise<string[]>,
): Promise<PrivateValues> {
  const [untracked, edited] = await Promise.all([listUntracked(project, ignored), listEdited(project)]);
  const paths = [...edited, ...untracked];
  const versionsOf = async (path: string, maxBytes: number): Promise<string[]> => [
    await readSmallFile(join(project.root, path), maxBytes),
    edited.includes(path) ? (await project.git(['cat-file', 'blob', `HEAD:${path}`])).text : '',
  ];
  const dotenvValues = paths.filter(isPrivateDotenv).map(async (path) => {
    const [now = {}, committed = {}] = (await versionsOf(path, MAX_DOTENV_BYTES)).map(
      (text): Variables => ({ ...parseEnv(text) }),
    );
    return Object.fromEntries(Object.entries(now).filter(([name, value]) => value !== committed[name]));
  });
  const keyFiles = paths.filter((path) => isSecretFile(path) && !isDotenvFile(path)).slice(0, MAX_KEY_FILES);
  const fileSecrets = keyFiles.map(async (path) => {
    const [now = '', committed = ''] = await versionsOf(path, MAX_KEY_FILE_BYTES);
    const secrets = now.includes('\0')
      ? []
      : findInFile(now, path).map(({ start, end }) => now.slice(start, end));
    return secrets.filter((secret) => !committed.includes(secret));
  });
  return {
    dotenvValues: await Promise.all(dotenvValues),
    fileSecrets: (await Promise.all(fileSecrets)).flat(),
  };
}

async function listEdited({ isRepository, git }: Project): Promise<string[]> {
  return isRepository
    ? entriesOf(await git(['diff-index', '-z', '--name-only', '--ignore-submodules', 'HEAD', '--']))
    : [];
}

async function listUntracked(
  { root, isRepository, git }: Project,
  ignored: Promise<string[]>,
): Promise<string[]> {
  const entries = isRepository
    ? [...entriesOf(await git(['ls-files', '-z', '--others', '--exclude-standard'])), ...(await ignored)]
    : await listFolder(root, '');
  const folders = entries.filter((path) => path.endsWith('/'));
  const opened = isRepository
    ? folders.filter((path) => isSecretFile(`${path}key`))
    : folders.slice(0, MAX_PLAIN_FOLDERS);
  const inside = await Promise.all(opened.map((folder) => listFolder(root, folder)));
  return [...entries, ...inside.flat()].filter((path) => !path.endsWith('/'));
}

async function listFolder(root: string, folder: string): Promise<string[]> {
  const entries = await readdir(join(root, folder), { withFileTypes: true }).catch(() => []);
  return entries.map((entry) => `${folder}${entry.name}${entry.isDirectory() ? '/' : ''}`);
}

async function readSmallFile(path: string, maxBytes: number): Promise<string> {
  const found = await stat(path).catch(() => null);
  if (!found?.isFile() || found.size > maxBytes) return '';
  return new TextDecoder().decode(await readFile(path).catch(() => undefined));
}
