import type { BisectReport, Cause, TrialReport } from '../engine/bisect/report.js';
import { listSome } from '../support/list-some.js';
import { deadEndSections, stepLine } from './run-report.js';
import { type Colour, indented, oneLine, type Paint, seconds, section, unpainted } from './text.js';

const COLOURS: Record<TrialReport['result'], Colour> = {
  fail: 'red',
  pass: 'green',
  unresolved: 'dim',
  flaky: 'yellow',
};

export function bisectVerdictName({ verdict }: Pick<BisectReport, 'verdict'>): string {
  return verdict.replace('-', ' ').toUpperCase();
}

export function renderBisect(report: BisectReport, paint: Paint = unpainted): string {
  const { backend, runId, steps, trials, minimal, untried, notes, replayCommand, failingCommand } = report;
  const name = paint(report.verdict === 'found' ? 'green' : 'yellow', bisectVerdictName(report));
  const reasons = [...new Set(untried.map(({ why }) => why))];
  const untriedFor = (why: string): string =>
    listSome(untried.filter((each) => each.why === why).map(({ key }) => key));
  return [
    section(
      `Bisect on ${backend} (run ${runId})`,
      steps.flatMap((step) => [stepLine(step, paint), ...indented(step.outputTail, '      ')]),
    ),
    section(
      'Trials',
      trials.map((trial, at) => trialLine(trial, at + 1, paint)),
    ),
    section(
      report.candidates > 0 ? `Cause, of ${report.candidates} that differ` : 'Cause',
      minimal.map(causeLine),
    ),
    section(
      'Not tried',
      reasons.map((why) => `  - ${oneLine(`${untriedFor(why)}: ${why}`)}`),
    ),
    section(
      'Notes',
      notes.map((note) => `  - ${oneLine(note)}`),
    ),
    ...deadEndSections(report),
    [
      `${name}: ${oneLine(report.summary)}`,
      ...(failingCommand ? [`The shortest command that fails: ${oneLine(failingCommand)}`] : []),
      ...(replayCommand ? [`To see it pass: ${oneLine(replayCommand)}`] : []),
    ].join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function trialLine(
  { label, result, runs, durationMs, detail }: TrialReport,
  number: number,
  paint: Paint,
): string {
  const shown = paint(COLOURS[result], result.toUpperCase().padEnd(10));
  const extra = [runs > 1 ? `${runs} runs` : '', detail ?? ''].filter(Boolean).join('; ');
  return `  ${String(number).padStart(2)}  ${shown}  ${oneLine(label)}  ${paint('dim', oneLine(`${seconds(durationMs)} ${extra && `(${extra})`}`))}`;
}

function causeLine({ category, key, ...cause }: Cause): string {
  const isCommit = category === 'source' && cause.firstBad;
  const [good, bad] = isCommit ? [cause.lastGood, cause.firstBad] : [cause.good, cause.bad];
  return `  ${category.padEnd(8)}  ${oneLine(`${key}: ${good ?? '(absent)'} → ${bad ?? '(absent)'}`)}`;
}
