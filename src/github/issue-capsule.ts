import { shortLine } from '../report/text.js';
import { isVerdictComment } from '../report/verdict-comment.js';
import { TwinError } from '../support/errors.js';
import { twinGitUrl } from '../support/package.js';
import { capsuleRequest } from './capsule-request.js';
import type { FindOptions, FoundCapsule } from './found-capsule.js';
import { type Lead, leadsIn } from './leads.js';
import { commentsOn, descriptionOf, type Post } from './posts.js';
import { type Reading, readLead } from './read-lead.js';
import { type Issue, issueName } from './server.js';
import { standingsOn } from './standing.js';

const MAX_READ = 10;
const MAX_LISTED = 5;

interface Posted {
  post: Post;
  lead: Lead;
  isTrusted: boolean;
  mayBeTrusted: boolean;
  /** Left out for what was not read. */
  reading?: Reading;
}

/** The newest capsule from the issue's author or a collaborator. Throws `no-capsule` when there is none. */
export async function capsuleOnIssue(issue: Issue, options: FindOptions): Promise<FoundCapsule> {
  const { wanted = 'fail', signal } = options;
  const posted = await withReadings(await postedOn(issue, signal), issue, signal);
  // A download that fails must not turn the verdict to an older capsule.
  const gap = posted.findIndex(({ reading }) => reading?.kind === 'unreadable' && reading.isOutOfReach);
  const capsules = posted
    .slice(0, gap === -1 ? undefined : gap)
    .flatMap((entry) =>
      entry.reading?.kind === 'capsule' ? [{ entry, capsule: entry.reading.capsule }] : [],
    );
  const taken =
    capsules.find(({ capsule }) => capsule.command.outcome === wanted) ??
    (issue.commentId === undefined ? undefined : capsules[0]);
  const others = listOthers(posted.filter((entry) => entry !== taken?.entry && isWorthListing(entry)));
  if (!taken) throw noCapsule(issue, wanted, posted, others);
  const { entry, capsule } = taken;
  const notes = [`Took the capsule ${whereIs(entry)}`, ...others];
  return { capsule, name: issueName(issue), link: entry.post.html_url, notes };
}

/** Newest first. A link to one comment is the user's own choice of it, whoever wrote it. */
async function postedOn(issue: Issue, signal?: AbortSignal): Promise<Posted[]> {
  const description = await descriptionOf(issue, signal);
  const comments = await commentsOn(issue, signal);
  const isChosen = issue.commentId !== undefined;
  const posts = isChosen ? comments.filter(({ id }) => id === issue.commentId) : [description, ...comments];
  const standingOf = standingsOn(issue, description, signal);
  const leads = posts
    .filter(({ body }) => !isVerdictComment(body ?? ''))
    .flatMap((post) => leadsIn(post.body ?? '').map((lead) => ({ post, lead })))
    .reverse();
  return Promise.all(
    leads.map(async ({ post, lead }) => {
      const standing = isChosen ? 'trusted' : await standingOf(post);
      return { post, lead, isTrusted: standing === 'trusted', mayBeTrusted: standing === 'unknown' };
    }),
  );
}

/** Links to other JSON files come last, so that they cannot crowd a capsule out. */
function withReadings(posted: Posted[], { github }: Issue, signal?: AbortSignal): Promise<Posted[]> {
  const chosen = posted
    .filter(({ isTrusted }) => isTrusted)
    .sort((a, b) => Number(isDeclared(b.lead)) - Number(isDeclared(a.lead)))
    .slice(0, MAX_READ);
  return Promise.all(
    posted.map(async (entry) =>
      chosen.includes(entry) ? { ...entry, reading: await readLead(entry.lead, github, signal) } : entry,
    ),
  );
}

function isDeclared(lead: Lead): boolean {
  return lead.kind === 'pasted' || lead.isNamed;
}

function isWorthListing({ lead, reading }: Posted): boolean {
  return reading ? reading.kind !== 'unrelated' : isDeclared(lead);
}

function listOthers(others: Posted[]): string[] {
  const lines = others
    .toSorted((a, b) => Number(b.isTrusted) - Number(a.isTrusted))
    .slice(0, MAX_LISTED)
    .map((entry) => `Not taken (${whyNot(entry)}): the capsule ${whereIs(entry)}`);
  return others.length > MAX_LISTED ? [...lines, `Not taken: ${others.length - MAX_LISTED} more.`] : lines;
}

function whyNot({ isTrusted, mayBeTrusted, reading }: Posted): string {
  if (mayBeTrusted) return 'GitHub would not say whether its author is a collaborator';
  if (!isTrusted) return "from neither the issue's author nor a collaborator";
  if (reading?.kind === 'unreadable') return shortLine(reading.why, 200);
  if (reading?.kind !== 'capsule') return `only ${MAX_READ} are read`;
  return reading.capsule.command.outcome === 'pass' ? 'a passing run' : 'a failing run';
}

function whereIs({ post, lead }: Posted): string {
  const verb = lead.kind === 'pasted' ? 'pasted' : 'linked';
  return shortLine(`that ${post.user?.login ?? 'a deleted account'} ${verb} in ${post.html_url}`);
}

function noCapsule(issue: Issue, wanted: 'pass' | 'fail', posted: Posted[], others: string[]): TwinError {
  const what = `${wanted === 'fail' ? 'failing' : 'passing'} capsule`;
  const place = issue.commentId === undefined ? issueName(issue) : `that comment on ${issueName(issue)}`;
  const list = others.map((line) => `\n${line}`).join('');
  const isUnknown = posted.some(({ isTrusted, lead, reading }) =>
    reading ? reading.kind === 'unreadable' : isTrusted && isDeclared(lead),
  );
  if (isUnknown) {
    return new TwinError(
      'capsule-unreadable',
      `twin could not read the newest capsule of ${place}.${list}\nA private repository's attachments need a browser: download the file and pass its path, or paste its text in a comment. To use an older capsule, pass the link to its comment.`,
    );
  }
  const choose = others.length > 0 ? '\nTo use one of those, pass the link to its comment.' : '';
  if (posted.some(({ mayBeTrusted, lead }) => mayBeTrusted && isDeclared(lead)))
    return new TwinError('github-denied', `twin cannot tell whether ${place} has a ${what}.${list}${choose}`);
  const request = wanted === 'fail' ? `\n${capsuleRequest(twinGitUrl)}` : '';
  return new TwinError('no-capsule', `${place} has no ${what}.${list}${choose}${request}`);
}
