import { readFile } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Project } from './project.js';

/** The commit to record, and why someone else may be unable to fetch it. */
export async function findBase(
  project: Project,
  { head, branch, remote }: { head: string | null; branch: string | null; remote: string | null },
): Promise<{ commit: string | null; warnings: string[] }> {
  const warn = (warning: string, commit = head) => ({ commit, warnings: [warning] });
  if (!head) {
    return warn(
      'The repository has no commit, so nobody else can replay this capsule. Capture with --bundle.',
    );
  }
  if (!remote || !/^(?!file:)(\w+:\/\/|[^/\\:]{2,}:)/.test(remote)) {
    const cause = remote ? 'The remote is a local path' : 'The repository has no remote named origin';
    return warn(
      `${cause}, so only someone who has this commit can replay the capsule. Push it, or capture with --bundle.`,
    );
  }
  if (await isPublished(project, head)) return { commit: head, warnings: [] };
  // A merge that a CI job made for itself ends with the job. Its parents came from the remote.
  const parents = branch ? [] : (await project.git(['rev-parse', `${head}^@`])).text.split('\n');
  for (const parent of parents.length > 1 ? parents : []) {
    if (await isPublished(project, parent)) {
      return warn(
        `The merge commit is not pushed, so the capsule holds it as a diff from ${parent.slice(0, 12)}.`,
        parent,
      );
    }
  }
  return warn(
    `Commit ${head.slice(0, 12)} is not pushed, so others cannot replay this capsule. Push it before you post.`,
  );
}

export function withoutCredentials(remote: string): string {
  const url = /^([\w+]+):\/\/(?:(.*)@)?([^?#]*)/s.exec(remote);
  if (!url) return remote.replace(/^([^@/:]+):[^/]*@/, '$1@');
  const [, scheme = '', user, rest] = url;
  // `git@` is part of an SSH address. Any other name may be a token.
  return `${scheme}://${scheme.includes('ssh') && user === 'git' ? 'git@' : ''}${rest}`;
}

async function isPublished({ root, git }: Project, commit: string): Promise<boolean> {
  const refs = await git([
    'for-each-ref',
    '--count=1',
    '--contains',
    commit,
    'refs/remotes',
    'refs/pipelines',
  ]);
  if (refs.text) return true;
  // CI often fetches one commit under no branch name.
  const records = await git(['rev-parse', '--git-path', 'FETCH_HEAD', '--git-path', 'shallow']);
  const texts = await Promise.all(
    records.text.split('\n').map((path) => readFile(resolve(root, path), 'utf8').catch(() => '')),
  );
  return texts.some((text) => text.includes(commit));
}
