import { spawn } from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { onTestFinished } from 'vitest';
import { eventually } from './machines.js';
import { twinBin, twinEnv } from './twin.js';

/** Runs the built command line on a real terminal, which answers queries as a user's would. */
export function twinOnTerminal(args, env = {}) {
  const pty = spawn(process.execPath, [twinBin, ...args], {
    cols: 100,
    rows: 30,
    env: { ...process.env, ...twinEnv, ...env },
  });
  let screen = '';
  let readUpTo = 0;
  let running = true;
  const window = new xterm.Terminal({ cols: 100, rows: 30, allowProposedApi: true });
  window.onData((answer) => running && pty.write(answer));
  pty.onData((text) => {
    window.write(text);
    screen += text;
  });
  const exited = new Promise((resolve) =>
    pty.onExit(({ exitCode }) => {
      running = false;
      resolve(exitCode);
    }),
  );
  onTestFinished(() => {
    if (running) pty.kill('SIGKILL');
  });
  return {
    exited,
    screen: () => screen,
    type: (keys) => pty.write(keys),
    /** The text that the window shows now. */
    shown() {
      const { active } = window.buffer;
      const rowAt = (_, row) =>
        active
          .getLine(active.baseY + row)
          .translateToString()
          .trimEnd();
      return Array.from({ length: window.rows }, rowAt).join('\n').trimEnd();
    },
    resize(columns, rows) {
      window.resize(columns, rows);
      pty.resize(columns, rows);
    },
    /** Waits for text that comes after the last text waited for. */
    async see(text) {
      await eventually(() => screen.slice(readUpTo)).toContain(text);
      readUpTo = screen.indexOf(text, readUpTo) + text.length;
    },
  };
}
