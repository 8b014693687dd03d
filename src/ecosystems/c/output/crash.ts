import { blockAfter } from '../../../output/lines.js';
import { type CrashReader, crash } from '../../../output/reader.js';

const SANITIZER = /^SUMMARY: (\w+Sanitizer: .*)$/;
const UNDEFINED_BEHAVIOUR = /^\S.{0,300}?:\d+:\d+: (runtime error: .*)$/;
const C_ASSERTION = /^\S{1,300}: \S.{0,300}?:\d+: (.{1,300}: Assertion .* failed)\.$/;

/** A sanitizer's report, or a failed `assert`. */
export const report: CrashReader = (lines, index) => {
  const line = lines[index] ?? '';
  const message = (UNDEFINED_BEHAVIOUR.exec(line) ?? C_ASSERTION.exec(line))?.[1];
  if (message) return { finding: { ...crash([message]), trace: [line] }, length: 1 };
  const opensReport = (next: string): boolean => /^(?:==\d+==)?(?:ERROR|WARNING): \w+Sanitizer/.test(next);
  if (!opensReport(line)) return null;
  const report = blockAfter(lines, index, (next) => SANITIZER.test(next) || opensReport(next));
  const summary = SANITIZER.exec(lines[index + report.length + 1] ?? '')?.[1];
  if (!summary) return null;
  // A fault is told by its kind and the project's first function: the summary may name one in libc.
  const kind = summary.replace(/ (?:[/(~.]|[A-Z]:\\|\S+:\d).*$/, '');
  const frames = report.filter((next) => !/sanitizer|libasan|interceptor|sysdeps|libc\.so| in _/.test(next));
  const owner = frames.map((next) => /^ +#\d+ (?:0x\w+ in )?(\S+)/.exec(next)?.[1]).find(Boolean);
  const shadow = blockAfter(
    lines,
    index + report.length + 1,
    (next) => !/^(?:Shadow |=>| {2}|==\d+==ABORTING)/.test(next),
  );
  return {
    finding: { ...crash([`${kind} in ${owner}`]), trace: report },
    length: report.length + shadow.length + 2,
  };
};
