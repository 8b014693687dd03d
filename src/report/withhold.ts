import type { Report } from '../runs/report.js';
import { printable } from '../support/printable.js';

/** A shorter value, such as `1` or `UTC`, is no secret and turns up everywhere. */
const MIN_SECRET_LENGTH = 4;

/** The text with each line of each secret blanked out. */
export function masked(text: string, secrets: string[]): string {
  return secrets
    .flatMap((secret) => printable(secret).split('\n'))
    .map((line) => line.trim())
    .filter((line) => line.length >= MIN_SECRET_LENGTH)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, '***'), printable(text));
}

/** A value that was cut short or encoded would slip past a search, so the output is left out whole. */
export function withoutOutput(report: Report): Report {
  const bare = (attempts: Report['attempts']): Report['attempts'] =>
    attempts.map((attempt) => ({ ...attempt, keyLines: [] }));
  return {
    ...report,
    steps: report.steps.map((step) => ({ ...step, outputTail: '' })),
    attempts: bare(report.attempts),
    baseline: report.baseline && { ...report.baseline, attempts: bare(report.baseline.attempts) },
    crowdedAttempts: report.crowdedAttempts && bare(report.crowdedAttempts),
    changes: undefined,
    // These quote what failed.
    evidence: report.evidence?.map((line) => (line.holds ? line : { ...line, summary: '' })),
    notCovered: report.notCovered?.map((text) => text.replace(/ \(.*\)/, '')),
    notes: [...report.notes, "The machines' output is left out, because they were given --env values."],
  };
}
