import { blockAfter } from '../../../output/lines.js';
import { type CrashReader, crash } from '../../../output/reader.js';

const GO_PANIC = /^((?:panic|fatal error): .*?)(?: \[recovered.*\])?$/;

export const panic: CrashReader = (lines, index) => {
  const head = GO_PANIC.exec(lines[index] ?? '')?.[1];
  if (!head) return null;
  const trace = blockAfter(
    lines,
    index,
    (next) => !/^(?:$|\t|\[signal |goroutine \d|created by |\S+\(.*\)$)/.test(next),
  );
  return { finding: { ...crash([head]), trace }, length: trace.length + 1 };
};
