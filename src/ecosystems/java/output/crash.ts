import { blockAfter, isStackFrame } from '../../../output/lines.js';
import type { CrashReader } from '../../../output/reader.js';
import { javaMessage } from './surefire.js';

const JAVA_EXCEPTION = /^(?:Exception in thread ".*?" )?((?:[a-z]\w*\.)+[A-Z][\w$]*(?:: .*)?|(?<=" ).+)$/;

export const exception: CrashReader = (lines, index) => {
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
};
