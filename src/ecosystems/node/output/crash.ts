import { blockAfter, upTo, upToStack } from '../../../output/lines.js';
import type { CrashReader } from '../../../output/reader.js';
import { nodeMessage } from './node-assert.js';

const JS_ERROR = /^(?:Uncaught )?\[?(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?(?::|$)/;

export const uncaughtError: CrashReader = (lines, index) => {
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
};
