import type { AttemptReport, Report, StepReport } from '../runs/report.js';
import { listSome } from '../support/list-some.js';
import { type Rate, rateInWords } from '../verdict/chance.js';
import { indented, oneLine, type Paint, seconds, section, unpainted } from './text.js';
import { verdictColour, verdictName, verdictSentence } from './verdict.js';

const SHOWN_OUTPUT_LINES = 30;

interface ReportStyle {
  paint?: Paint;
  /** Shows the recorded key lines even when there is no mismatch. */
  keyLines?: boolean;
}

/** A replay's or a verify's report, ending in its verdict. */
export function renderReport(
  report: Report,
  { paint = unpainted, keyLines = false }: ReportStyle = {},
): string {
  const machine = report.machineId === null ? '' : `machine ${report.machineId}, `;
  const heading = `${report.outcome ? 'Verify' : 'Replay'} on ${report.backend} (${machine}run ${report.runId})`;
  const verdict = paint('bold', paint(verdictColour(report), verdictName(report)));
  return [
    [paint('bold', heading), ...report.steps.flatMap((step) => stepLines(step, paint))].join('\n'),
    section('The change', changeLines(report)),
    ...attemptSections(report, paint),
    section('Other runtimes', runtimeLines(report, paint)),
    ...findingSections(report, paint, keyLines),
    section('Not covered', bullets(report.notCovered)),
    section('Notes', bullets(report.notes)),
    ...deadEndSections(report),
    `${verdict}: ${verdictSentence(report)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** What the runs showed of a fix, without the steps that led there. */
export function renderFindings(report: Report): string {
  return findingSections(report, unpainted, true).filter(Boolean).join('\n\n');
}

function findingSections(report: Report, paint: Paint, keyLines: boolean): string[] {
  return [
    section('How often the failure showed', rateLines(report)),
    ...failureSections(report, keyLines),
    section('Now passing', bullets(report.changes?.nowPassing)),
    section('Newly failing', bullets(report.changes?.newlyFailing)),
    section('Failing with other values', report.changes?.changedValues.flatMap(changedValueLines) ?? []),
    section('Broken by the fix', bullets(report.regressions)),
    section('Checks that the fix edits', bullets(report.testsChanged)),
    section('Evidence', report.evidence?.map((line) => evidenceLine(line, paint)) ?? []),
  ];
}

export function deadEndSections({
  suspects = [],
  request = '',
}: Pick<Report, 'suspects' | 'request'>): string[] {
  return [
    section(
      'Suspects, likeliest first',
      suspects.map((suspect, at) => `  ${at + 1}. ${oneLine(suspect)}`),
    ),
    section('To find out, post this for the reporter', request ? indented(request, '  ') : []),
  ];
}

export function stepLine(step: StepReport, paint: Paint): string {
  const mark = step.ok ? paint('green', '✓') : paint('red', '✗');
  return `  ${mark} ${oneLine(step.title)}  ${paint('dim', step.cached ? 'cached' : seconds(step.durationMs))}`;
}

export function attemptLine(label: string, attempt: AttemptReport, paint: Paint): string {
  const result = attempt.timedOut ? paint('yellow', 'TIMED OUT') : resultOf(attempt, paint);
  return `  ${oneLine(label)}  ${result}  ${paint('dim', seconds(attempt.durationMs))}`;
}

function evidenceLine(
  { rule, holds, checked, summary }: NonNullable<Report['evidence']>[number],
  paint: Paint,
): string {
  if (!checked) return paint('dim', `  - ${rule}  not checked`);
  return `  ${holds ? paint('green', '✓') : paint('red', '✗')} ${rule}  ${oneLine(summary)}`;
}

function stepLines(step: StepReport, paint: Paint): string[] {
  const output = step.ok ? [] : indented(step.outputTail, '      ').slice(-SHOWN_OUTPUT_LINES);
  return [stepLine(step, paint), ...output];
}

function attemptSections(
  { attempts, crowdedAttempts = [], baseline, expected, change }: Report,
  paint: Paint,
): string[] {
  const numbered = (list: AttemptReport[]): string[] =>
    list.map((attempt, index) => attemptLine(String(index + 1), attempt, paint));
  const expectedLine = `  expected  ${resultOf(expected, paint)}`;
  // A baseline that failed as recorded says no more than the expected line does.
  const baselineLines = baseline && baseline.verdict !== 'reproduced' ? numbered(baseline.attempts) : [];
  const attemptLines = numbered(attempts);
  const lastLines = attemptLines.length > 0 ? attemptLines : baselineLines;
  if (lastLines.length > 0 && (!change || expected.outcome === 'fail')) lastLines.push(expectedLine);
  const crowdedLines = crowdedAttempts.flatMap((attempt) => [
    attemptLine('-', attempt, paint),
    ...attempt.keyLines.flatMap((line) => indented(line, '      ')),
  ]);
  return [
    section('Baseline, without the fix', baselineLines),
    section('Attempts', attemptLines),
    section('Attempts beside others, which were run again alone', crowdedLines),
  ];
}

function changeLines({ change }: Report): string[] {
  if (!change) return [];
  const rows = {
    base: change.base.slice(0, 12),
    command: change.command,
    runtime: change.runtimes?.join(', '),
    judged: listSome(change.tests),
  };
  return Object.entries(rows).flatMap(([name, value]) =>
    value ? `  ${name.padEnd(7)}  ${oneLine(value)}` : [],
  );
}

function runtimeLines({ runtimes = [] }: Report, paint: Paint): string[] {
  const width = Math.max(...runtimes.map(({ runtime }) => runtime.length));
  const row = (mark: string, name: string, ...sides: string[]): string =>
    `  ${mark} ${oneLine(name).padEnd(width)}  ${sides[0]?.padEnd(15)}  ${sides[1]}`;
  const rows = runtimes.map(({ runtime, baseline, fix, holds }) =>
    row(
      holds ? paint('green', '✓') : paint('red', '✗'),
      runtime,
      ...[baseline, fix].map((side) => side.replace('-', ' ').toUpperCase()),
    ),
  );
  return rows.length > 0 ? [row(' ', '', 'without the fix', 'with it'), ...rows] : [];
}

function rateLines({ rates, outcome }: Report): string[] {
  const line = (label: string, rate?: Rate): string[] =>
    rate ? [`  ${label}${rateInWords(rate)} (${Math.round((100 * rate.failed) / rate.runs)}%)`] : [];
  return [
    ...line(outcome ? 'without the fix  ' : '', rates?.baseline),
    ...line('with the fix     ', rates?.fix),
  ];
}

function resultOf(run: Report['expected'], paint: Paint): string {
  if (run.outcome === 'pass') return paint('green', 'PASS');
  return `${paint('red', 'FAIL')} ${oneLine(run.signature ?? '')}`.trimEnd();
}

/** Both sets of key lines, where a run failed in another way than the capsule recorded. */
function failureSections({ verdict, attempts, baseline, expected }: Report, always: boolean): string[] {
  const inDoubt = [
    ...(verdict === 'reproduced' ? [] : attempts),
    ...(baseline && baseline.verdict !== 'reproduced' ? baseline.attempts : []),
  ];
  const other = inDoubt.find(
    (attempt) => attempt.outcome === 'fail' && !attempt.timedOut && attempt.signature !== expected.signature,
  );
  if (!other && !always) return [];
  const quoted = (lines: string[]): string[] => lines.flatMap((line) => indented(line, '  '));
  return [
    section('Expected failure', quoted(expected.keyLines)),
    section('Actual failure', quoted(other?.keyLines ?? [])),
  ];
}

function changedValueLines({
  test,
  before,
  after,
}: {
  test: string;
  before: string;
  after: string;
}): string[] {
  return [`  - ${oneLine(test)}`, `      was  ${oneLine(before)}`, `      now  ${oneLine(after)}`];
}

function bullets(items: string[] = []): string[] {
  return items.flatMap((item) =>
    indented(item.trim(), '    ').map((line, index) => (index === 0 ? `  - ${line.trimStart()}` : line)),
  );
}
