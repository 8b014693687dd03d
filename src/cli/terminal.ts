import { execFileSync } from 'node:child_process';
import { finished } from 'node:stream/promises';
import type { OpenMachine } from '../machines/open.js';
import { withoutHostControls } from '../machines/screen-filter.js';
import { attachTerminal } from '../machines/work.js';
import { TwinError } from '../support/errors.js';
import { interruptSignal } from './interrupt.js';

const detachKey = 0x1d;
// Undoes what a full-screen program may have left on: colours, a hidden cursor, mouse reports, paste
// brackets, application keys and the other screen. The cursor goes where the shell's was last saved.
const restoreModes = '\x1b[0m\x1b[?25h\x1b[?9;1000;1002;1003;1004;1006;2004;1l\x1b>\x1b[r\x1b[?1047l\x1b8';
const stopNotices = {
  saved: 'Its edits are saved as a patch on the computer that stopped it.',
  none: 'It had no edits to save.',
  unsaved: 'Some of its edits could not be saved.',
};

/** Joins this terminal to the machine's session until it ends or the user detaches. Answers an exit code. */
export async function showTerminal(machine: OpenMachine): Promise<number> {
  const { stdin, stdout, stderr } = process;
  const hint = `Attached to machine ${machine.id}. Ctrl-] detaches.`;
  const terminal = await attachTerminal(machine, { size: stdout, hint });
  const { stream } = terminal;
  const detached = new AbortController();
  const resize = (): void => terminal.resize(stdout);
  const type = (keys: Buffer): void => {
    const at = keys.indexOf(detachKey);
    stream.write(at === -1 ? keys : keys.subarray(0, at), () => at === -1 || detached.abort());
  };
  stderr.write(`${hint}\n`);
  // The session is drawn from the top of the window, so what is there now moves into the scrollback.
  stdout.write(`${'\n'.repeat(Math.max(0, stdout.rows - 1))}\x1b[H\x1b7`);
  stdin
    .setRawMode(true)
    .on('data', type)
    .once('end', () => detached.abort());
  passOutputThrough();
  stdout.on('resize', resize);
  const screen = stream.pipe(withoutHostControls());
  screen.pipe(stdout, { end: false });
  const signal = AbortSignal.any([detached.signal, interruptSignal()]);
  const ending = await Promise.all([
    finished(stream, { signal, writable: false }),
    finished(screen, { signal }),
  ]).then(
    () => 'ended',
    () => (signal.aborted ? 'detached' : 'lost'),
  );
  stream.destroy();
  screen.unpipe(stdout);
  stdout.off('resize', resize).write(`${restoreModes}\r\n\x1b[J`);
  stdin.off('data', type).setRawMode(false).pause();
  if (ending === 'lost') {
    throw new TwinError('machine-lost', `the connection to machine ${machine.id} was lost`, {
      hint: '`twin list` shows whether it still runs, and where its edits are if not.',
    });
  }
  const edits = terminal.stopped();
  if (edits) {
    stderr.write(`Machine ${machine.id} was stopped. ${stopNotices[edits]}\n`);
    return 1;
  }
  const next = ending === 'ended' ? 'The session has ended' : 'Detached';
  stderr.write(
    `${next}. Machine ${machine.id} runs on: \`twin shell\` enters it, and \`twin stop\` stops it.\n`,
  );
  return ending === 'ended' ? (terminal.exitCode() ?? 1) : 0;
}

/** Node's raw mode still turns a line feed into a new line, which garbles programs that move the cursor with it. */
function passOutputThrough(): void {
  if (process.platform !== 'win32')
    execFileSync('stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
}
