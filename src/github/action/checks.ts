import { type Check, overallOutcome } from '../../report/verdict-comment.js';
import { explain, hasErrorCode } from '../../support/errors.js';
import type { FoundCapsule } from '../found-capsule.js';
import { capsuleOnIssue } from '../issue-capsule.js';
import { findCapsule } from '../open-capsule.js';
import { issueName } from '../server.js';
import type { Inputs } from './inputs.js';
import { issuesClosedBy, type PullRequest } from './pull-request.js';
import { log } from './runner.js';
import { verifyRequest, verifyRequestAlone } from './verify-request.js';

interface Source {
  name: string;
  find(): Promise<FoundCapsule>;
}

/** One check for each issue that the request closes, or for the capsule that the workflow names. */
export async function checksOf(request: PullRequest, inputs: Inputs): Promise<Check[]> {
  const checks: Check[] = [];
  for (const { name, find } of await sourcesOf(request, inputs)) {
    try {
      const { notes, ...found } = await find();
      log(notes.join('\n'));
      const report = await verifyRequest(request, found.capsule, inputs);
      checks.push({ ...found, report: { ...report, notes: [...notes, ...report.notes] } });
    } catch (error) {
      checks.push(unchecked(name, error));
    }
  }
  const hasNoCapsule = overallOutcome(checks) === 'skipped';
  return hasNoCapsule && inputs.anyPullRequest ? [await checkOfChange(request, inputs)] : checks;
}

/** A request that fixes nothing and breaks nothing is no reason to fail the job. */
async function checkOfChange(request: PullRequest, inputs: Inputs): Promise<Check> {
  const report = await verifyRequestAlone(request, inputs);
  return { name: 'the pull request', report, hasNothingToProve: report.reason?.code === 'no-failing-test' };
}

/** Only a search that ended and found nothing may let the job pass. */
export function unchecked(name: string, error: unknown): Check {
  const why = explain(error);
  log(why);
  return { name, outcome: hasErrorCode(error, 'no-capsule') ? 'skipped' : 'inconclusive', why };
}

async function sourcesOf(request: PullRequest, { capsule, token }: Inputs): Promise<Source[]> {
  if (capsule !== undefined) {
    const options = { cwd: process.env.GITHUB_WORKSPACE, githubToken: token ?? null };
    return [{ name: 'the input capsule', find: () => findCapsule(capsule, options) }];
  }
  const issues = await issuesClosedBy(request);
  if (issues.length === 0) log('The request closes no issue.');
  return issues.map((issue) => ({ name: issueName(issue), find: () => capsuleOnIssue(issue, {}) }));
}
