import { GAPS, isGap } from '../../output/gaps.js';
import { isStackFrame } from '../../output/lines.js';
import { baseName, withForwardSlashes } from '../../output/path-text.js';
import type { Finding } from '../../output/reader.js';
import { type Failure, isFromRunner } from '../../output/reading.js';
import { type PathMask, sitesIn } from './paths.js';
import { comparesValues, valuesIn } from './values.js';
import { maskVolatile } from './volatile.js';
import { inLinuxWords } from './windows-errors.js';

/** Quoted source, pointers, the frame of a diff, and lists of who required whom. */
const LAYOUT =
  /^(?:(?:> *)?\d+ ?\||\|[ ^~]*$|[\^~]+$|@@ .* @@$|# +(?:at \S+ line \d+\.|\(in test file .*\))$|Difference:$|Require stack:$|- (?:[/~]|[A-Z]:\\).*\.[cm]?[jt]sx?$)/;
/** A remark on the run itself, after the values that a line compares. */
const ASIDE =
  / \((?:took|after|elapsed|duration|pid|seed|req(?:uest)?|trace|session)(?:[ _-]?id)?\b[^()]{1,100}\)$/i;
const MAX_SITES = 20;

/** A finding without what varies between two runs of one failure. */
export function normalise({ trace, causeUnknown: _, ...finding }: Finding, maskPaths: PathMask): Failure {
  const gap = finding.detail.findIndex(isGap);
  const clean = (lines: string[]): string[] =>
    maskLines(
      tidy(lines),
      maskPaths,
      isFromRunner(finding) || finding.kind === 'crash' || finding.kind === 'exception',
    );
  const detail = clean(gap < 0 ? finding.detail : finding.detail.slice(0, gap));
  const extra = finding.extra && clean(finding.extra);
  const file = finding.file && withForwardSlashes(finding.file);
  const isNamedAfterFile = finding.kind === 'load' || finding.kind === 'diagnostic';
  return {
    ...finding,
    name: isNamedAfterFile ? baseName(withForwardSlashes(finding.name)) : maskName(finding.name, maskPaths),
    file: file && maskPaths(file, false),
    detail,
    extra,
    cut: finding.cut || (trace ?? finding.detail).includes(GAPS.failures),
    values: valuesIn(extra ?? []) ?? valuesIn(detail),
    sites: sitesIn(trace ?? finding.detail).slice(0, MAX_SITES),
  };
}

export function maskName(name: string, maskPaths: PathMask): string {
  return maskVolatile(maskPaths(name, true), true);
}

export function maskLine(line: string, maskPaths: PathMask, isValue = comparesValues(line)): string {
  // A log's own time and position are never the value that the rest of its line reports.
  const prefix =
    (isValue &&
      /^(?:\[?[\d/:.,TZ -]{8,32}\]? |(?:[A-Z]:)?[\p{L}\p{M}\w ./\\+@()~-]{1,200}\.\w{1,5}:\d+(?::\d+)?:)/u.exec(
        line,
      )?.[0]) ||
    '';
  const mask = (text: string, asValue: boolean): string =>
    maskVolatile(maskPaths(asValue ? text : inLinuxWords(text), asValue), asValue);
  const aside = (isValue && ASIDE.exec(line.slice(prefix.length))?.[0]) || '';
  return (
    (/\d:|:\d/.test(prefix) ? mask(prefix, false) : prefix) +
    mask(line.slice(prefix.length, line.length - aside.length), isValue) +
    mask(aside, false)
  );
}

/** In an exception, everything below a line that compares values is part of those values. */
function maskLines(lines: string[], maskPaths: PathMask, isOneMessage: boolean): string[] {
  let inValues = false;
  return lines.map((line) => {
    inValues = comparesValues(line) || (isOneMessage && (inValues || line.startsWith('expect(')));
    return maskLine(line, maskPaths, inValues);
  });
}

function tidy(lines: string[]): string[] {
  const requiredBy = lines.some((line) => line.includes('Require stack:'));
  const kept = lines
    .filter((line) => !isStackFrame(line))
    .map((line) => line.trim())
    .filter((line) => line !== '' && (!LAYOUT.test(line) || (line.startsWith('- ') && !requiredBy)));
  return kept
    .join('\n')
    .replace(/^(\w*Error) \[\w+\]:/gm, '$1:')
    .replace(/^Error: /, '')
    .replace(/ \/\/ (?:Object\.is|deep) equality$/gm, '')
    .replace(/^(Expected|Received|Got)(?: value to (?:be|equal)(?: \(using [\w.=]+\))?)?:\n/gm, '$1: ')
    .replace(/^([-+] (?:Expected|Received|Snapshot)) +[-+] \d+$/gm, '$1')
    .replace(/\b(?:Array (?=\[)|Object (?=\{))/g, '')
    .split('\n')
    .filter(Boolean);
}
