import { attemptLine, stepLine } from '../report/run-report.js';
import { oneLine } from '../report/text.js';
import type { Progress } from '../runs/progress.js';
import { printable } from '../support/printable.js';
import { isFancy, paintFor } from './output.js';

const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;
const CLEAR_LINE = '\r\x1b[2K';

interface ProgressView {
  show(progress: Progress): void;
  stop(): void;
}

/** Progress on stderr: a spinner on a terminal, and otherwise a line for each event. */
export function createProgressView(verbose = false): ProgressView {
  return isFancy(process.stderr) && !verbose ? spinnerView() : lineView(verbose);
}

function lineView(verbose: boolean): ProgressView {
  const paint = paintFor(process.stderr);
  let atLineStart = true;
  const write = (text: string): void => {
    process.stderr.write(text);
    if (text) atLineStart = text.endsWith('\n');
  };
  const writeLine = (line: string): void => write(`${atLineStart ? '' : '\n'}${line}\n`);
  return {
    show(progress) {
      if (progress.type === 'step-started') writeLine(`… ${oneLine(progress.title)}`);
      else if (progress.type === 'attempt-finished')
        writeLine(attemptLine(progress.label, progress.attempt, paint));
      else if (verbose && progress.type === 'output') write(printable(progress.text));
      else if (verbose && progress.type === 'step-finished') writeLine(stepLine(progress.step, paint));
    },
    stop: () => write(atLineStart ? '' : '\n'),
  };
}

function spinnerView(): ProgressView {
  const startedAt = performance.now();
  let title = 'start';
  const draw = (): void => {
    const elapsedMs = performance.now() - startedAt;
    const frame = FRAMES[Math.floor(elapsedMs / FRAME_MS) % FRAMES.length];
    // A line that wraps could not be cleared again.
    const line = `${frame} ${Math.floor(elapsedMs / 1000)}s  ${title}`.slice(
      0,
      (process.stderr.columns || 80) - 1,
    );
    process.stderr.write(`${CLEAR_LINE}${line}`);
  };
  const timer = setInterval(draw, FRAME_MS).unref();
  return {
    show(progress) {
      if (progress.type === 'step-started') title = oneLine(progress.title);
      if (progress.type === 'attempt-finished')
        title = `${oneLine(progress.label)}: ${progress.attempt.outcome}`;
    },
    stop() {
      clearInterval(timer);
      process.stderr.write(CLEAR_LINE);
    },
  };
}
