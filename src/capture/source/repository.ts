import type { EmbeddedFile } from '../../capsule/schema.js';
import type { Redactor } from '../../redaction/index.js';
import { TwinError } from '../../support/errors.js';
import { listSome } from '../../support/list-some.js';
import { recordChanges } from './diff.js';
import { readHead, startsLikeCapsule } from './embed.js';
import { entriesOf, type Project } from './project.js';
import { findBase, withoutCredentials } from './published.js';
import type { Source } from './source.js';

const MAX_UNTRACKED = 200;

interface Status {
  head: string | null;
  branch: string | null;
  hasChanges: boolean;
  untracked: string[];
  changedSubmodules: string[];
}

export async function recordRepository(
  project: Project,
  { out, included }: { out: string; included: EmbeddedFile[] },
  redactor: Redactor,
): Promise<Source> {
  const status = await readStatus(project);
  const url = /^remote\.origin\.url (.+)/m.exec(await project.settings)?.[1];
  const remote = url ? redactor.text(withoutCredentials(url)) : null;
  const base = await findBase(project, { ...status, remote });
  const includedPaths = included.map(({ path }) => path);
  const since = status.hasChanges || base.commit !== status.head ? base.commit : null;
  const changes = await recordChanges(project, { commit: since, out, includedPaths }, redactor);
  const untracked = await withoutCapsules(project, status.untracked, out);
  const repo = {
    remote,
    commit: base.commit,
    branch: status.branch && redactor.text(status.branch),
    dirty: changes.any || untracked.length > 0 || status.changedSubmodules.length > 0,
    diff: changes.diff,
    ...(changes.latin1Diff && { latin1Diff: changes.latin1Diff }),
    diffTruncated: changes.truncated,
    diffRedacted: changes.redacted,
    untracked: untracked.slice(0, MAX_UNTRACKED).map((path) => redactor.text(path)),
    ...(changes.binaries.length > 0 && { changedBinaries: changes.binaries }),
  };
  const nameOnly = [...changes.binaries, ...untracked].filter((path) => !includedPaths.includes(path));
  const warnings = [
    ...base.warnings,
    changes.truncated &&
      'The diff is cut at 200,000 bytes, so the capsule will not replay. Commit and push your changes, then capture again.',
    changes.redacted && 'The diff was redacted, so it may not apply or behave as yours does.',
    nameOnly.length > 0 &&
      `Untracked and binary files are recorded by name only: ${listSome(nameOnly)}. Add one that the command needs with --include-file.`,
    status.changedSubmodules.length > 0 &&
      `Changes inside submodules are not recorded: ${listSome(status.changedSubmodules)}. Commit and push them.`,
  ];
  return {
    repo,
    ...(included.length > 0 && { files: included }),
    warnings: warnings.filter((warning) => warning !== false),
  };
}

async function readStatus({ git }: Project): Promise<Status> {
  const options = ['--porcelain=v2', '-z', '--branch', '--no-ahead-behind', '--no-renames'];
  const result = await git(['status', ...options, '--untracked-files=all', '--ignore-submodules=none']);
  if (!result.ok) {
    throw new TwinError('git-failed', `git could not read the repository: ${result.error}`, {
      hint: 'Make `git status` work here, or capture with --bundle.',
    });
  }
  const entries = entriesOf(result);
  const matching = (pattern: RegExp): string[] => entries.flatMap((entry) => pattern.exec(entry)?.[1] ?? []);
  return {
    head: matching(/^# branch\.oid ([0-9a-f]+)$/)[0] ?? null,
    branch: matching(/^# branch\.head (?!\(detached\)$)(.+)/)[0] ?? null,
    hasChanges: entries.some((entry) => /^[1u] /.test(entry)),
    untracked: matching(/^\? (.+)/s),
    changedSubmodules: matching(/^1 .. S.M. (?:\S+ ){5}(.+)/s),
  };
}

async function withoutCapsules({ root }: Project, paths: string[], out: string): Promise<string[]> {
  const isCapsule = await Promise.all(
    paths.slice(0, 2 * MAX_UNTRACKED).map(async (path) => {
      const file = await readHead(root, path);
      return file !== null && startsLikeCapsule(file.head);
    }),
  );
  return paths.filter((path, index) => path !== out && !isCapsule[index]);
}
