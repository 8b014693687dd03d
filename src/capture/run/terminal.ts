import { constants } from 'node:os';
import { spawn } from '@lydell/node-pty';
import { onAllOutput } from '../../support/terminal-output.js';
import { type Exit, KILL_AFTER_MS, type Launch } from './launch.js';
import { terminalCommand } from './terminal-command.js';

const CTRL_C = 0x03;

/** Runs the command on a terminal of its own, joined to the user's. */
export async function runOnTerminal(launch: Launch): Promise<Exit> {
  const { cwd, env, recorder, signal } = launch;
  const { stdin, stdout } = process;
  const { file, args } = terminalCommand(launch, process.platform);
  const size = (): { cols: number; rows: number } => ({
    cols: stdout.columns || 80,
    rows: stdout.rows || 24,
  });
  const { cols, rows } = size();
  const startedAt = performance.now();
  const asBytes = process.platform === 'win32' ? {} : { encoding: null };
  const terminal = spawn(file, args, { cwd, env, name: env.TERM, ...size(), ...asBytes });
  const record = recorder.channel();
  onAllOutput(terminal, (chunk) => {
    stdout.write(chunk);
    record(chunk);
  });

  let interrupted = false;
  let killTimer: NodeJS.Timeout | undefined;
  const type = (keys: Buffer): void => {
    interrupted ||= keys.includes(CTRL_C);
    terminal.write(keys.toString());
  };
  const resize = (): void => terminal.resize(size().cols, size().rows);
  const stop = (): void => {
    interrupted = true;
    terminal.kill();
    killTimer = setTimeout(() => process.kill(terminal.pid, 'SIGKILL'), KILL_AFTER_MS);
  };
  stdin.setRawMode(true).on('data', type).resume();
  stdout.on('resize', resize);
  signal?.addEventListener('abort', stop);

  const exit = await new Promise<{ exitCode: number; signal?: number }>((resolve) =>
    terminal.onExit(resolve),
  );
  const durationMs = performance.now() - startedAt;
  clearTimeout(killTimer);
  signal?.removeEventListener('abort', stop);
  stdout.off('resize', resize);
  stdin.off('data', type).setRawMode(false).pause();
  const signalName = Object.entries(constants.signals).find(([, number]) => number === exit.signal)?.[0];
  return {
    exitCode: signalName ? null : exit.exitCode,
    signal: signalName ?? null,
    durationMs,
    interrupted,
    input: null,
    terminal: { columns: cols, rows },
  };
}
