import { basename } from 'node:path';
import { capsuleSourceKind, loadCapsule } from '../capsule/load.js';
import type { Capsule } from '../capsule/schema.js';
import type { FindOptions, FoundCapsule } from './found-capsule.js';
import { issueAt } from './server.js';

/** Reads a capsule from a path, an `https://` link, a GitHub issue link, or its own JSON. */
export async function openCapsule(source: string, options: FindOptions = {}): Promise<Capsule> {
  return (await findCapsule(source, options)).capsule;
}

/** How every front end turns a `<capsule>` argument into a capsule. */
export async function findCapsule(source: string, options: FindOptions): Promise<FoundCapsule> {
  const { githubToken = process.env.GITHUB_TOKEN } = options;
  const kind = capsuleSourceKind(source);
  const url = kind === 'link' ? URL.parse(source) : null;
  const issue = url && issueAt(source, githubToken ?? undefined);
  if (issue) return (await import('./issue-capsule.js')).capsuleOnIssue(issue, options);
  // The rest of a link may be a password or a signature.
  const link = url ? url.origin + url.pathname : undefined;
  const name = kind === 'json' ? 'given as JSON' : basename(link ?? source);
  return { capsule: await loadCapsule(source, options), name, link, notes: [] };
}
