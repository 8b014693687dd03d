import { isGap } from '../../output/gaps.js';
import { type CrashReader, crash, type Finding } from '../../output/reader.js';
import { isWrapperLine } from '../output/wrappers.js';
import { outputs } from './index.js';

const FORMATS = outputs.flatMap((output) => output.crash ?? []);
const SIGNAL =
  /^(?:.{0,200}?(?:\d|:|\]) +)?(Segmentation fault|Aborted|Abort trap|Bus error|Illegal instruction|Floating point exception|Killed)(?:: \d+)?(?:$| +\(core dumped\)| {2})/;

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
    const found = crashAt(lines, index);
    if (found) {
      crashes.push(found.finding);
      index += found.length - 1;
    } else if (!signal) rest.push(line);
    // Only some shells announce a signal, so where the exit status tells it, the line adds nothing.
    else if (!diedOfSignal) crashes.push(crash([signal.replace('Abort trap', 'Aborted')]));
  }
  return { crashes, rest };
}

function crashAt(lines: string[], index: number): ReturnType<CrashReader> {
  for (const format of FORMATS) {
    const found = format(lines, index);
    if (!found) continue;
    // Where nothing marks the end of a message, it must not run into what a package manager says next.
    const own = lines.slice(index, index + found.length);
    const end =
      found.finding.kind === 'exception'
        ? own.findIndex((line, at) => at > 1 && (isGap(line) || isWrapperLine(lines, index + at)))
        : -1;
    return (end > 0 && format(own.slice(0, end), 0)) || found;
  }
  return null;
}
