import { type BisectReport, bisectReportSchema } from '../../src/engine/bisect/report.js';
import { bisectVerdictName, renderBisect } from '../../src/report/bisect-report.js';
import { type ToolResult, toolResult } from './result.js';
import { runLink } from './run-links.js';

const NEXT: Record<BisectReport['verdict'], string> = {
  found:
    'Make the code independent of that cause, and check the fix with verify_fix. The summary can go into the issue.',
  'baseline-fails':
    'No environment that twin tried passes. Look for the bug in the code: replay_capsule with keep gives you a machine that shows it.',
  'no-candidates': 'Call bisect_environment again without good, or look at what was not tried.',
  'not-reproduced': 'Supply a suspect with env, setup or before, or offer the user the request to post.',
  'setup-failed': 'Read the step or trial that failed, mend it and call again.',
  flaky:
    'Look for the source of chance in the code: replay_capsule with keep gives you a machine, and verify_fix samples both sides.',
};

export function presentBisect(stored: unknown, runId: string): ToolResult {
  const report = bisectReportSchema.parse(stored);
  const [log, full] = [runLink(runId, 'log'), runLink(runId, 'report')];
  return toolResult(
    { status: 'done', ...report, logUri: log.uri, reportUri: full.uri },
    {
      headline: `Bisect: ${bisectVerdictName(report)}. Log: ${log.uri} Whole report: ${full.uri}`,
      details: renderBisect,
      next: NEXT[report.verdict],
      links: [log, full],
    },
  );
}
