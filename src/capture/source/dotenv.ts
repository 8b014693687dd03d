import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { parseEnv } from 'node:util';
import { entriesOf, type Project } from './project.js';

const MAX_DOTENV_BYTES = 1024 * 1024;

/** A file of settings that is usually private, unlike its example. */
export function isDotenvFile(path: string): boolean {
  const name = basename(path);
  return /^\.env(rc$|$|[.-])|\.env$|^\.dev\.vars$/.test(name) && !/example|sample|template|dist/.test(name);
}

/** The variables in the project's `.env` files that git does not track. */
export async function readDotenvValues(project: Project): Promise<Record<string, string>[]> {
  const paths = (await listUntracked(project)).filter(isDotenvFile);
  const texts = await Promise.all(paths.map((path) => readSmallFile(join(project.root, path))));
  return texts.map((text) =>
    Object.fromEntries(Object.entries(parseEnv(text)).map(([name, value = '']) => [name, value])),
  );
}

async function listUntracked({ root, isRepository, git }: Project): Promise<string[]> {
  if (!isRepository) return readdir(root).catch(() => []);
  const others = ['ls-files', '-z', '--others', '--exclude-standard'];
  // `--directory` keeps git out of ignored folders such as node_modules.
  const lists = await Promise.all([git(others), git([...others, '--ignored', '--directory'])]);
  return lists.flatMap(entriesOf);
}

async function readSmallFile(path: string): Promise<string> {
  const found = await stat(path).catch(() => null);
  if (!found?.isFile() || found.size > MAX_DOTENV_BYTES) return '';
  return new TextDecoder().decode(await readFile(path).catch(() => undefined));
}
