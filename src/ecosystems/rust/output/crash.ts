import type { CrashReader } from '../../../output/reader.js';
import { PANIC, readPanic } from './cargo-test.js';

export const panic: CrashReader = (lines, index) => {
  if (!PANIC.test(lines[index] ?? '')) return null;
  const { detail, trace } = readPanic(lines, index);
  return { finding: { kind: 'exception', name: '', detail, trace }, length: trace.length };
};
