import type { Capsule } from '../capsule/schema.js';
import { timeZoneOf } from '../capsule/time-zone.js';
import type { Outcome, Report } from '../runs/report.js';
import { shellCommand } from '../support/shell.js';
import { cellCode, codeBlock, inlineCode, link } from './markdown.js';
import { renderReport } from './run-report.js';
import { verdictSentence } from './verdict.js';
import { masked, withoutOutput } from './withhold.js';

/** GitHub's limit is 65,536 characters, and no character is shorter than a byte. */
const MAX_COMMENT_BYTES = 65_000;
const MAX_SECTIONS = 10;
const MAX_NOT_COVERED = 4;
const CELL_BYTES = 400;
const SENTENCE_BYTES = 1200;
const MARKER = '<!-- twin-verify verdict=';

type CheckOutcome = Outcome | 'skipped';

/** Worst first. */
const headlines: Record<CheckOutcome, string> = {
  'still-failing': "❌ STILL FAILING in the reporter's environment",
  'different-failure': "❌ DIFFERENT FAILURE in the reporter's environment",
  'tests-changed': '⚠️ TESTS CHANGED: the command passes only because its checks changed',
  flaky: "⚠️ FLAKY in the reporter's environment",
  inconclusive: '⚠️ INCONCLUSIVE: twin could not tell whether the fix works',
  fixed: "✅ FIXED in the reporter's environment",
  skipped: '⏭️ SKIPPED: there is no capsule to verify',
};

/** One capsule's verdict, or why there is none. `name` says which capsule. */
export type Check =
  | { name: string; link?: string; capsule?: Capsule; report: Report; hasNothingToProve?: boolean }
  | { name: string; outcome: 'inconclusive' | 'skipped'; why: string };

interface Withheld {
  /** Known to the host alone. */
  tokens?: string[];
  /** Given to the machines, which may print them in any form. */
  values?: string[];
}

/** The Markdown for a pull request, within GitHub's size limit. */
export function renderComment(checks: Check[], { tokens = [], values = [] }: Withheld = {}): string {
  const sorted = worstFirst(checks);
  const shown = sorted.slice(0, MAX_SECTIONS).map((check) => {
    const isExposed = values.length > 0 && 'report' in check;
    return isExposed ? { ...check, report: withoutOutput(check.report) } : check;
  });
  const hide = (text: string): string => masked(text, [...tokens, ...values]);
  const sections = shown.map((check) => sectionOf(check, MAX_COMMENT_BYTES / shown.length, hide));
  const more = sorted.length - shown.length;
  const parts = [
    ...(shown.length === 0 ? [`### ${headlines.skipped}`] : sections),
    ...(more > 0 ? [`${more} more, none of them worse, are in the job's log.`] : []),
  ];
  return `${MARKER}${overallOutcome(checks)} -->\n${parts.join('\n\n')}\n`;
}

/** FIXED only if every capsule is. */
export function overallOutcome(checks: Check[]): CheckOutcome {
  const [worst] = worstFirst(checks);
  return worst ? outcomeOf(worst) : 'skipped';
}

export function isVerdictComment(body: string): boolean {
  return body.startsWith(MARKER);
}

function worstFirst(checks: Check[]): Check[] {
  const rank = (check: Check): number => Object.keys(headlines).indexOf(outcomeOf(check));
  return checks.toSorted((a, b) => rank(a) - rank(b));
}

function outcomeOf(check: Check): CheckOutcome {
  if (!('report' in check)) return check.outcome;
  return check.hasNothingToProve ? 'skipped' : (check.report.outcome ?? 'inconclusive');
}

function headlineOf(check: Check): string {
  const headline = headlines[outcomeOf(check)];
  if (!('report' in check) || check.capsule) return headline;
  return check.hasNothingToProve
    ? '⏭️ SKIPPED: no test fails without this change, and none breaks'
    : headline.replace(" in the reporter's environment", '');
}

function sectionOf(check: Check, maxBytes: number, hide: (text: string) => string): string {
  const isReconstructed = 'report' in check && check.report.reconstructed;
  const headline = `### ${headlineOf(check)}${isReconstructed ? ' (reconstructed from a description)' : ''}`;
  if (!('report' in check)) {
    const name = inlineCode(hide(check.name), CELL_BYTES);
    return [headline, name, codeBlock(hide(check.why), 2 * SENTENCE_BYTES)].join('\n\n');
  }
  const { capsule, report } = check;
  const cell = (text: string): string => cellCode(hide(text), CELL_BYTES);
  const passed = report.attempts.filter(({ outcome }) => outcome === 'pass').length;
  const edited = report.testsChanged?.length;
  const address = check.link && hide(check.link) === check.link ? link('source', check.link) : null;
  const table = [
    '| | |',
    '|---|---|',
    `| Command | ${cell(capsule ? shellCommand(capsule.command.argv) : (report.change?.command ?? 'none'))} |`,
    capsule
      ? `| Reporter's environment | ${cell(environmentOf(capsule))} |`
      : `| Base | ${cell(report.change?.base.slice(0, 12) ?? 'none')} |`,
    `| Checked commit | ${cell(report.commit?.slice(0, 12) ?? 'none')} |`,
    `| Attempts passed | ${passed} of ${report.attempts.length} |`,
    ...(edited ? [`| Checks that the fix edits | ${edited} |`] : []),
    ...(report.runtimes ?? []).map(
      ({ runtime, holds }) => `| On ${cell(runtime)} | ${holds ? '✅' : '❌'} |`,
    ),
    ...(capsule ? [`| Capsule | ${cell(check.name)}${address ? ` (${address})` : ''} |`] : []),
  ];
  const needsReason =
    report.reason !== undefined || Boolean(report.regressions?.length) || report.fixedIn === 'tests';
  const reason = needsReason ? [inlineCode(hide(verdictSentence(report)), SENTENCE_BYTES)] : [];
  const item = (text: string): string => inlineCode(hide(text), Math.min(CELL_BYTES, maxBytes / 40));
  const evidence = (report.evidence ?? []).map(({ rule, holds, checked, summary }) =>
    checked
      ? `- ${holds ? '✅' : '❌'} ${rule}${summary && `: ${item(summary)}`}`
      : `- ➖ ${rule}: not checked`,
  );
  const notCovered = (report.notCovered ?? [])
    .slice(0, MAX_NOT_COVERED)
    .map((text) => `- Not covered: ${item(text)}`);
  const findings = evidence.length > 0 ? [[...evidence, ...notCovered].join('\n')] : [];
  const withLog = (log: string): string =>
    [
      headline,
      table.join('\n'),
      ...reason,
      ...findings,
      '<details><summary>Log</summary>',
      log,
      '</details>',
    ].join('\n\n');
  const room = maxBytes - Buffer.byteLength(withLog(codeBlock('', 0)));
  return withLog(codeBlock(hide(renderReport(report, { keyLines: report.outcome !== 'fixed' })), room));
}

function environmentOf(capsule: Capsule): string {
  const { os, runtimes, locale } = capsule;
  const versions = Object.entries(runtimes).map((entry) => entry.join(' '));
  const facts = [`${os.platform} ${os.arch}`, ...versions, timeZoneOf(capsule), locale.locale];
  return facts.filter(Boolean).join(', ');
}
