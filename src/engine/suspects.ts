import type { Capsule } from '../capsule/schema.js';
import type { Gap } from '../factors/factor.js';
import type { Report } from '../runs/report.js';
import { twinGitUrl } from '../support/package.js';
import { printable } from '../support/printable.js';
import { shellCommand } from '../support/shell.js';

/** For a failure that did not show: where to look, and what to ask of the reporter. */
export function suspectsAndRequest(capsule: Capsule, gaps: Gap[]): Pick<Report, 'suspects' | 'request'> {
  const suspects = gaps.flatMap(({ suspect }) => (suspect ? printable(suspect) : []));
  const canBeAsked = !capsule.why && capsule.origin !== 'sandbox';
  return { suspects, ...(canBeAsked && { request: requestFor(capsule) }) };
}

function requestFor({ command, origin }: Capsule): string {
  const line = printable(shellCommand(command.argv)).replace(/\s+/g, ' ');
  const isUsable = line.length <= 300 && !line.includes('<redacted:');
  const install =
    origin === undefined && twinGitUrl ? `    npm install -g --allow-git=root ${twinGitUrl}\n` : '';
  return `Thank you for the capsule. The failure does not show when we rebuild your environment from it, so it needs something that a capsule leaves out. Could you run this where it fails?

${install}    twin capture --why -- ${isUsable ? line : '<your command>'}

It reruns the command to find the variable, ignored file or setting that causes the failure, and records only that. Please read the summary, then attach the new twin-capsule.json.`;
}
