import { blockAfter, indentOf } from '../../../output/lines.js';
import type { CrashReader } from '../../../output/reader.js';
import { pythonExceptions, TRACEBACK } from './python-traceback.js';

export const traceback: CrashReader = (lines, index) => {
  const line = lines[index] ?? '';
  if (!TRACEBACK.test(line) && !/^ {2}File ".*", line \d+$/.test(line)) return null;
  const frames = blockAfter(lines, index, (next) => indentOf(next) === 0);
  const end = index + frames.length + 1;
  // Nothing marks the end of a message, so plain lines count only where its first one announces more.
  const goesOn = lines[end]?.endsWith(':') ? /^(?!Traceback )\s*\S/ : /^(?:[-+?] | +\S)/;
  const more = blockAfter(lines, end, (next) => !goesOn.test(next));
  const trace = [line, ...frames, ...lines.slice(end, end + 1), ...more];
  return {
    finding: { kind: 'exception', name: '', detail: pythonExceptions(trace), trace },
    length: trace.length,
  };
};
