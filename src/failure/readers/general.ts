import { isGap } from '../../output/gaps.js';
import { anyOf, indentOf, isStackFrame } from '../../output/lines.js';
import type { Finding } from '../../output/reader.js';
import { isWrapperLine } from '../output/wrappers.js';

/** Lines that may be part of a failure. An excerpt keeps them. */
export const ERROR_WORDS =
  /error|fail|fatal|panic|exception|traceback|assert|abort|segmentation|sanitizer|denied|refused|not found|no such|cannot|can't|could ?n[o']t|unable to|invalid|missing|mismatch|expected|undefined|timed out|✗|✘|✖|❌/i;

/** Lines that announce one, rather than mention an error in passing. */
const ANNOUNCES = anyOf([
  /^\s*(?:\d+\) \S|(?:[Ee]xpected|[Aa]ctual|[Gg]ot|[Rr]eceived) *:)/,
  /(?:^|[:\]] )\W*(?:[Ee]rror|[Ff]ail(?:ed|ure)?|[Ff]atal|[Pp]anic)\b|\b(?:ERROR|FAIL\w*|FATAL)\b|\w(?:Error|Exception)\b|[✗✘✖❌]/,
  /\b(?:[Ff]ailed|[Ff]ailures?|\d errors?|[Mm]ismatch|denied|refused|not found|[Nn]o such|[Cc]annot|[Uu]nable to|timed out)\b|[Ee]xpected\b.{0,200}\b(?:got|but)\b/,
]);
const VALUE_LINE =
  /^\s*(?:expected|got|want|wanted|actual|received|left|right|but was|which is)\b|^\s*[-+<>] ?\S|\S [!=]==? \S/i;
const NUMBERED = /^\s*\d+\) (?=\S)/;
/** It says that something failed, and leaves what and how to the lines below. */
const BARE_HEADING =
  /^\W*(?:(?:test|assertion|check) )?(?:failure|failed|fail|error)(?: #?\d+)? ?(?::|[-=*]{2,})$/i;
const HARMLESS =
  /^\s*(?:[✓✔√✅]|ok\b|pass(?:ed)?\b|\[ *(?:ok|pass|passed|run|info|debug|trace|warn|warning) *\]|(?:warning|warn|note|info|debug|hint)\b)|\b(?:ok|passed)$|: (?:warning|note): |\w+Warning: |\d {2,}warning {2}|\(0 errors, /i;
const ZERO_COUNT =
  /\b(?:0|no|without) (?:errors?|fail\w*)|\b(?:errors?|fail\w*)[:=] ?0\b|-W(?:no-)?error\S*/gi;
const POINTER = /^\s*[\^~]+$/;
const LEAD_UP_LINES = 20;
/** How far below an error its values may start. */
const MESSAGE_LINES = 5;
const OUTPUT_LINES = 100;

/** Lines that say something about the run itself: no wrappers, stack frames or quoted source. */
export function meaningfulLines(lines: string[]): string[] {
  return lines.filter((_, index) => isMeaningful(lines, index));
}

function isMeaningful(lines: string[], index: number): boolean {
  const line = lines[index] ?? '';
  const isQuotedSource =
    POINTER.test(lines[index + 1] ?? '') || (POINTER.test(lines[index + 2] ?? '') && /:\d+$/.test(line));
  return (
    /[\p{L}\p{N}]/u.test(line) &&
    !isGap(line) &&
    !isWrapperLine(lines, index) &&
    !isStackFrame(line) &&
    !isQuotedSource
  );
}

interface OpenError {
  finding: Finding;
  indent: number;
  /** Its first line only announces it, so the whole paragraph is part of it. */
  takesParagraph: boolean;
  /** The lines since its last one. They are its message if values follow them. */
  passed: string[];
}

/** The evidence in the output of a tool that no reader knows. */
export function readUnknownTool(output: string[], crashes: Finding[]): Finding[] {
  const errors: Finding[] = [];
  const others: string[] = [];
  let open: OpenError | undefined;
  let othersBeforeLastError = 0;
  for (const [index, line] of output.entries()) {
    if (line === '' && open) {
      // A bare heading can stand apart from its paragraph.
      open.takesParagraph &&= open.finding.detail.length === 1 && !isSpecific(open.finding);
      if (open.passed.length > 0) open = undefined;
    }
    if (!isMeaningful(output, index)) continue;
    const isHarmless = HARMLESS.test(line) && !/\b[1-9]\d* (?:fail|error)/i.test(line);
    if (isHarmless && !open?.takesParagraph) continue;
    const isHeading = NUMBERED.test(line) || BARE_HEADING.test(line);
    const announces = isHeading || ANNOUNCES.test(line.replace(ZERO_COUNT, ''));
    if (open && continues(open, line, announces)) open.finding.detail.push(...open.passed.splice(0), line);
    else if (announces) {
      const finding: Finding = { kind: 'error-line', name: '', detail: [line.replace(NUMBERED, '')] };
      open = { finding, indent: indentOf(line), takesParagraph: isHeading, passed: [] };
      errors.push(finding);
      othersBeforeLastError = others.length;
    } else {
      if (open && open.passed.push(line) > MESSAGE_LINES) open = undefined;
      others.push(line);
    }
  }
  if ([...errors, ...crashes].some(isSpecific)) return errors;
  // A bare "FAILED" says nothing, so whatever led up to it has to.
  const leadUp = crashes.length > 0 ? others : others.slice(0, othersBeforeLastError);
  const context =
    errors.length + crashes.length > 0 ? leadUp.slice(-LEAD_UP_LINES) : others.slice(-OUTPUT_LINES);
  return [...context.map((line): Finding => ({ kind: 'output', name: '', detail: [line] })), ...errors];
}

function continues({ indent, takesParagraph, passed }: OpenError, line: string, announces: boolean): boolean {
  // The items of a list are failures of their own, since their order can vary.
  if (NUMBERED.test(line) || (BARE_HEADING.test(line) && indentOf(line) <= indent)) return false;
  if (passed.length > 0)
    return !announces && /^\s*(?:[-+]\S|\w+(?: was)? *:)/.test(line) && VALUE_LINE.test(line);
  return takesParagraph || indentOf(line) > indent || VALUE_LINE.test(line);
}

function isSpecific({ detail }: Finding): boolean {
  const generic =
    /\b(?:errors?|AssertionError|fail\w*|fatal|tests?|checks?|build|some|all|of|out|in|passed|total|found|with|exit|code|status|results?|m?s)\b/gi;
  return /\p{L}{2}/u.test(detail.join(' ').replace(generic, ''));
}
