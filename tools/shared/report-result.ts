import { nextStep, type Vocabulary } from '../../src/report/next-step.js';
import { renderReport } from '../../src/report/run-report.js';
import { verdictName } from '../../src/report/verdict.js';
import { type AttemptReport, type Report, reportSchema } from '../../src/runs/report.js';
import { type PatchFields, patchFieldsSchema } from './patch-result.js';
import { jsonBytes, type ToolResult, toolResult } from './result.js';
import { runLink } from './run-links.js';

/** Above this a report is in danger of being cut, and repeats go first. */
const ROOMY_BYTES = 6000;

export function presentReport(stored: unknown, runId: string): ToolResult {
  const whole = reportSchema.parse(stored);
  const edits = patchFieldsSchema.safeParse(stored).data;
  const report = jsonBytes([whole, edits]) > ROOMY_BYTES ? withoutRepeats(whole) : whole;
  const [log, full] = [runLink(runId, 'log'), runLink(runId, 'report')];
  const kept = report.kept ? ` Machine ${report.machineId} is kept.` : '';
  return toolResult(
    {
      ...(report.outcome && { outcome: report.outcome }),
      status: 'done',
      ...report,
      ...edits,
      logUri: log.uri,
      reportUri: full.uri,
    },
    {
      headline: `Verdict: ${verdictName(report)}.${kept} Log: ${log.uri} Whole report: ${full.uri}${edits ? whereIsPatch(edits) : ''}`,
      details: (data) => [renderReport(data, { keyLines: true }), data.patch].filter(Boolean).join('\n\n'),
      next: edits ? nextForEdits(report, edits) : nextStep(report, toolVocabulary(report)),
      links: edits ? [log, full, runLink(runId, 'patch')] : [log, full],
      verbatim: edits && ['patch', 'patchPath'],
    },
  );
}

function whereIsPatch({ editedMachineId, patch, patchPath, patchUri }: PatchFields): string {
  const shown = patch ? 'follows the report' : 'is too long to show here, or not plain text';
  return `\nThe patch of machine ${editedMachineId} ${shown}. Its exact bytes are in ${patchPath} (${patchUri})`;
}

function nextForEdits(report: Report, { editedMachineId }: PatchFields): string {
  const machine = `(machine "${editedMachineId}")`;
  if (report.outcome !== 'fixed')
    return nextStep(report, { ...toolVocabulary(report), keep: `run_command ${machine}` });
  const review = report.testsChanged?.length ? 'Review its edits to the tests. ' : '';
  return `The fix is in no clone yet. ${review}Put the patch there with \`git apply\`, then call stop_machines ${machine}.`;
}

function toolVocabulary({ runId, machineId }: Report): Vocabulary {
  return {
    log: `get_run {"runId":"${runId}","logOffset":0}`,
    verify: 'verify_fix',
    keep: 'replay_capsule (keep: true)',
    enter: `run_command and write_file (machine "${machineId}")`,
    testAtFault: 'testAtFault: true',
    budget: 'budget (in seconds)',
    also: 'also',
    noRelated: 'noRelated: true',
    base: 'base',
    test: 'tests',
    command: 'command: ["npm", "test"]',
    runtime: 'runtime',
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
