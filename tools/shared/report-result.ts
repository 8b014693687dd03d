import { type AttemptReport, type Report, reportSchema } from '../../src/engine/report.js';
import { nextStep, type Vocabulary } from '../../src/report/next-step.js';
import { renderReport } from '../../src/report/run-report.js';
import { verdictName } from '../../src/report/verdict.js';
import { jsonBytes, type ToolResult, toolResult } from './result.js';
import { runLink } from './run-links.js';

/** Above this a report is in danger of being cut, and repeats go first. */
const ROOMY_BYTES = 6000;

export function presentReport(stored: unknown, runId: string): ToolResult {
  const whole = reportSchema.parse(stored);
  const report = jsonBytes(whole) > ROOMY_BYTES ? withoutRepeats(whole) : whole;
  const [log, full] = [runLink(runId, 'log'), runLink(runId, 'report')];
  const kept = report.kept ? ` Machine ${report.machineId} is kept.` : '';
  return toolResult(
    { status: 'done', ...report, logUri: log.uri, reportUri: full.uri },
    {
      headline: `Verdict: ${verdictName(report)}.${kept} Log: ${log.uri} Whole report: ${full.uri}`,
      details: (data) => renderReport(data, { keyLines: true }),
      next: nextStep(report, toolVocabulary(report)),
      links: [log, full],
    },
  );
}

function toolVocabulary({ runId, machineId }: Report): Vocabulary {
  return {
    log: `get_run {"runId":"${runId}","logOffset":0}`,
    verify: 'verify_fix',
    bisect: 'bisect_environment',
    keep: 'replay_capsule (keep: true)',
    enter: `run_command and write_file (machine "${machineId}")`,
    moreAttempts: 'attempts: 10',
  };
}

/** Drops the key lines of each attempt whose signature has been shown with its lines already. */
function withoutRepeats(report: Report): Report {
  const shown = new Set([report.expected.signature]);
  const thin = (attempt: AttemptReport): AttemptReport => {
    const isRepeat = shown.has(attempt.signature);
    shown.add(attempt.signature);
    return isRepeat ? { ...attempt, keyLines: [] } : attempt;
  };
  const attempts = report.attempts.map(thin);
  const baseline = report.baseline && { ...report.baseline, attempts: report.baseline.attempts.map(thin) };
  return { ...report, attempts, baseline };
}
