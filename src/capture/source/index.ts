import { relative, sep } from 'node:path';
import type { Capsule } from '../../capsule/schema.js';
import type { Redactor } from '../../redaction/index.js';
import { bundleProject } from './bundle.js';
import { embedIncluded } from './embed.js';
import type { Project } from './project.js';
import { recordRepository } from './repository.js';

export interface Source extends Pick<Capsule, 'repo' | 'files' | 'bundle'> {
  warnings: string[];
}

/** The project's source as a capsule holds it: a commit with its changes, or a bundle. */
export async function recordSource(
  project: Project,
  options: { out: string; includeFiles?: string[]; bundle?: boolean },
  redactor: Redactor,
): Promise<Source> {
  const out = relative(project.root, options.out).split(sep).join('/');
  const included = await embedIncluded(project, options.includeFiles ?? [], redactor);
  if (options.bundle) return bundleProject(project, { out, included }, redactor);
  if (project.isRepository) return recordRepository(project, { out, included }, redactor);
  const cause = project.gitError
    ? `git cannot read this folder (${project.gitError})`
    : 'This is not a git repository';
  return {
    repo: null,
    ...(included.length > 0 && { files: included }),
    warnings: [`${cause}, so nobody else can replay this capsule. Capture with --bundle to embed the files.`],
  };
}
