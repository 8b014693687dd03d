import { isGap } from '../output/gaps.js';
import { isWrapperLine } from '../output/wrappers.js';
import { PANIC, readPanic } from './cargo-test.js';
import { blockAfter, indentOf, isStackFrame, upTo, upToStack } from './lines.js';
import { nodeMessage } from './node-assert.js';
import { pythonExceptions, TRACEBACK } from './python-traceback.js';
import type { Finding } from './reader.js';
import { javaMessage } from './surefire.js';

const JS_ERROR = /^(?:Uncaught )?\[?(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?(?::|$)/;
const JAVA_EXCEPTION = /^(?:Exception in thread ".*?" )?((?:[a-z]\w*\.)+[A-Z][\w$]*(?:: .*)?|(?<=" ).+)$/;
const GO_PANIC = /^((?:panic|fatal error): .*?)(?: \[recovered.*\])?$/;
const SANITIZER = /^SUMMARY: (\w+Sanitizer: .*)$/;
const UNDEFINED_BEHAVIOUR = /^\S.{0,300}?:\d+:\d+: (runtime error: .*)$/;
const C_ASSERTION = /^\S{1,300}: \S.{0,300}?:\d+: (.{1,300}: Assertion .* failed)\.$/;
const SIGNAL =
  /^(?:.{0,200}?(?:\d|:|\]) +)?(Segmentation fault|Aborted|Abort trap|Bus error|Illegal instruction|Floating point exception|Killed)(?:: \d+)?(?:$| +\(core dumped\)| {2})/;

/** A crash, and how many lines it takes. */
type Found = { finding: Finding; length: number } | null;

const FORMATS: ((lines: string[], index: number) => Found)[] = [python, javascript, java, go, rust, native];

/** Exceptions, panics and sanitizer reports, and the lines that are part of none. */
export function readCrashes(output: string[], diedOfSignal: boolean): { crashes: Finding[]; rest: string[] } {
  // TAP passes on what a dying process printed as comments.
  const lines = output.some((line) => line.startsWith('# Node.js v'))
    ? output.map((line) => (line.startsWith('# ') ? line.slice(2).replace(/\\([\\#])/g, '$1') : line))
    : output;
  const crashes: Finding[] = [];
  const rest: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? '';
    const signal = SIGNAL.exec(line)?.[1];
    let found: Found = null;
    for (const format of FORMATS) found ??= format(lines, index);
    if (found) {
      crashes.push(found.finding);
      index += found.length - 1;
    } else if (!signal) rest.push(line);
    // Only some shells announce a signal, so where the exit status tells it, the line adds nothing.
    else if (!diedOfSignal) crashes.push(crash([signal.replace('Abort trap', 'Aborted')]));
  }
  return { crashes, rest };
}

function python(lines: string[], index: number): Found {
  const line = lines[index] ?? '';
  if (!TRACEBACK.test(line) && !/^ {2}File ".*", line \d+$/.test(line)) return null;
  const frames = blockAfter(lines, index, (next) => indentOf(next) === 0);
  const end = index + frames.length + 1;
  // Nothing marks the end of a message, so plain lines count only where its first one announces more.
  const goesOn = lines[end]?.endsWith(':') ? /^(?!Traceback )\s*\S/ : /^(?:[-+?] | +\S)/;
  const more = upToWrapper(blockAfter(lines, end, (next) => !goesOn.test(next)));
  const trace = [line, ...frames, ...lines.slice(end, end + 1), ...more];
  return {
    finding: { kind: 'exception', name: '', detail: pythonExceptions(trace), trace },
    length: trace.length,
  };
}

function upToWrapper(lines: string[]): string[] {
  const end = lines.findIndex((line, index) => isGap(line) || isWrapperLine(lines, index));
  return end < 0 ? lines : lines.slice(0, end);
}

function javascript(lines: string[], index: number): Found {
  const line = lines[index] ?? '';
  if (!JS_ERROR.test(line)) return null;
  const block = [
    line,
    ...blockAfter(lines, index, (next) => JS_ERROR.test(next) || next.startsWith('Node.js v')),
  ];
  const isFatal = lines[index + block.length]?.startsWith('Node.js v');
  const message = upToStack(block);
  if (!isFatal && (message.length === block.length || message.length > 100)) return null;
  const stack = upTo(block.slice(message.length), /^(?!\s|\}|Emitted 'error')/);
  const trace = [...message, ...stack];
  const causes = stack.flatMap((next) => /^ +\[cause\]: (.*)$/.exec(next)?.[1] ?? []);
  const detail = [...nodeMessage(upTo(message, /^ {2}(?:errno|code): /), stack), ...causes];
  const inMocha = stack.some((next) =>
    /node_modules.mocha.lib.*(?:esm-utils|run-helpers|mocha\.js)/.test(next),
  );
  const kind = inMocha ? 'load' : isFatal ? 'crash' : 'exception';
  return { finding: { kind, name: '', detail, trace }, length: trace.length };
}

function java(lines: string[], index: number): Found {
  const line = lines[index] ?? '';
  const head = JAVA_EXCEPTION.exec(line)?.[1];
  const isUncaught = line.startsWith('Exception in thread');
  if (!head || (!isUncaught && !isStackFrame(lines[index + 1] ?? ''))) return null;
  const ahead = lines.slice(index + 1, index + 20);
  const messageLines = Math.max(0, ahead.findIndex(isStackFrame));
  const stack = blockAfter(lines, index + messageLines, (next) => !/^(?:\s|Caused by: )/.test(next));
  const trace = [head, ...ahead.slice(0, messageLines), ...stack];
  return {
    finding: { kind: isUncaught ? 'crash' : 'exception', name: '', detail: javaMessage(trace), trace },
    length: trace.length,
  };
}

function go(lines: string[], index: number): Found {
  const head = GO_PANIC.exec(lines[index] ?? '')?.[1];
  if (!head) return null;
  const trace = blockAfter(
    lines,
    index,
    (next) => !/^(?:$|\t|\[signal |goroutine \d|created by |\S+\(.*\)$)/.test(next),
  );
  return { finding: { ...crash([head]), trace }, length: trace.length + 1 };
}

function rust(lines: string[], index: number): Found {
  if (!PANIC.test(lines[index] ?? '')) return null;
  const { detail, trace } = readPanic(lines, index);
  return { finding: { kind: 'exception', name: '', detail, trace }, length: trace.length };
}

function native(lines: string[], index: number): Found {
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
}

function crash(detail: string[]): Finding {
  return { kind: 'crash', name: '', detail };
}
