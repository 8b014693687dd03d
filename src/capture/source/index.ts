import type { Redactor } from '../../redaction/index.js';
import { listSome } from '../../support/list-some.js';
import { embedIncluded } from './embed.js';
import { type Project, pathInProject } from './project.js';
import { recordRepository } from './repository.js';
import type { Source } from './source.js';

/** The project's source as a capsule holds it: a commit with its changes, or a bundle. */
export async function recordSource(
  project: Project,
  options: { out: string; includeFiles?: string[]; bundle?: boolean },
  redactor: Redactor,
): Promise<Source> {
  const out = pathInProject(project.root, options.out);
  const included = await embedIncluded(project, options.includeFiles ?? [], redactor);
  if (options.bundle)
    return (await import('./bundle.js')).bundleProject(project, { out, included }, redactor);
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

export function warnOfRedactedFiles({ files = [], bundle = [] }: Source): string[] {
  const paths = [...bundle, ...files].filter(({ redacted }) => redacted).map(({ path }) => path);
  return paths.length > 0
    ? [`Text was redacted in ${listSome(paths)}, so a replay may behave differently.`]
    : [];
}
