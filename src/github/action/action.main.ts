import { type Check, overallOutcome, renderComment } from '../../report/verdict-comment.js';
import { explain } from '../../support/errors.js';
import { configuredGitHub } from '../server.js';
import { checksOf, unchecked } from './checks.js';
import { publishComment } from './comment.js';
import { readInputs, tokens } from './inputs.js';
import { currentPullRequest } from './pull-request.js';
import { addSummary, failJob, log, setOutput, withoutCommands } from './runner.js';

const checks = await withoutCommands(() => checkAndComment().catch((error) => [unchecked('the job', error)]));
const outcome = overallOutcome(checks);
await setOutput('verdict', outcome);
await addSummary(markdownOf(checks));
if (outcome !== 'fixed' && outcome !== 'skipped') failJob(`The verdict is ${outcome}. See the job summary.`);

async function checkAndComment(): Promise<Check[]> {
  const inputs = readInputs();
  const request = await currentPullRequest(configuredGitHub(inputs.token));
  if (!request)
    return [{ name: 'the merge queue', outcome: 'skipped', why: 'Each request in it had its own verdict.' }];
  const found = await checksOf(request, inputs).catch((error) => [unchecked('the pull request', error)]);
  if (inputs.comment) {
    // A fork's token cannot write, and the verdict stands without a comment.
    await publishComment(request, markdownOf(found), overallOutcome(found) !== 'skipped').catch((error) =>
      log(`The verdict is in the job summary alone: ${explain(error)}`),
    );
  }
  return found;
}

function markdownOf(found: Check[]): string {
  return renderComment(found, { tokens: tokens() });
}
