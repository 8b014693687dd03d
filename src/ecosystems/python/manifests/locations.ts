import { posix } from 'node:path';
import { textOf } from '../../../support/shapes.js';
import type { Requirement } from '../requirement.js';
import type { Table } from './toml.js';

export const ARCHIVE = /\.(?:whl|tar\.gz|tgz|tar\.bz2|zip)$/;

/** A path as a manifest in `folder` writes it, from the repository root. Undefined when it leads outside. */
export function repositoryPath(folder: string, written: string): string | undefined {
  const relative = written
    .replaceAll('\\', '/')
    .replace(/^(?:file:\/*)?(?:\{root:uri\}|\$\{PROJECT_ROOT\})/, '.')
    .replace(/^file:(?:\/\/(?=\.))?/, '');
  if (/^(?:\/|[a-z][\w+]*:)/i.test(relative)) return undefined;
  const path = posix.join(folder, relative, '.').replace(/\/$/, '');
  return path === '..' || path.startsWith('../') ? undefined : path;
}

/** Turns a URL that points into the repository into a path. */
export function located(requirement: Requirement, folder: string): Requirement {
  const { url, ...rest } = requirement;
  const path = url && repositoryPath(folder, url);
  return path ? { ...rest, path } : requirement;
}

/** Applies a `git`, `url` or `path` table, which uv and Poetry spell alike. */
export function fromSource(requirement: Requirement, source: Table, folder: string): Requirement {
  const git = textOf(source.git);
  const revision = textOf(source.rev ?? source.tag ?? source.branch);
  const url = git ? `git+${git.replace(/^git\+/, '')}${revision ? `@${revision}` : ''}` : textOf(source.url);
  const subdirectory = textOf(source.subdirectory);
  if (url)
    return { ...requirement, specifier: '', url: subdirectory ? `${url}#subdirectory=${subdirectory}` : url };
  const path = typeof source.path === 'string' && repositoryPath(folder, source.path);
  return path ? { ...requirement, specifier: '', path } : requirement;
}
