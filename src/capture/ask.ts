import type { Readable } from 'node:stream';
import spawn from 'cross-spawn';
import type { Environment } from './options.js';

const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;

interface Answer {
  /** Null when the program did not start, or passed a limit. */
  exitCode: number | null;
  stdout: Buffer;
  stderr: Buffer;
}

/**
 * Runs a short program for its output, and never rejects. execa would do, but loading it costs a tenth of
 * a whole capture.
 */
export function ask(
  [program = '', ...args]: string[],
  { cwd, env, timeoutMs }: { cwd?: string; env?: Environment; timeoutMs?: number } = {},
): Promise<Answer> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'pipe', 'pipe'], windowsHide: true });
    let bytes = 0;
    const collect = (stream: Readable | null): Buffer[] => {
      const chunks: Buffer[] = [];
      stream?.on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > MAX_OUTPUT_BYTES) finish(null);
      });
      return chunks;
    };
    const [stdout, stderr] = [collect(child.stdout), collect(child.stderr)];
    const timer = timeoutMs ? setTimeout(() => finish(null), timeoutMs) : undefined;
    // A shim's own children can hold the pipes open, so a limit does not wait for them to close.
    const finish = (exitCode: number | null): void => {
      clearTimeout(timer);
      if (child.pid) child.kill('SIGKILL');
      child.stdout?.destroy();
      child.stderr?.destroy();
      resolve({ exitCode, stdout: Buffer.concat(stdout), stderr: Buffer.concat(stderr) });
    };
    child.on('close', finish).on('error', () => finish(null));
  });
}
