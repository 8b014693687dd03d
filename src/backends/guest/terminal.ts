import { recordOf } from '../../support/shapes.js';
import type { Terminal, TerminalSize, Viewer } from '../backend.js';
import type { Multiplexer } from './channels.js';
import type { HostRequest, Launch } from './protocol.js';
import { exitOf } from './run.js';

/** Joins the terminal session of the agent at the other end. */
export function terminalOn(agent: Multiplexer, launch: Launch, viewer: Viewer): Terminal {
  const stream = agent.open({
    op: 'terminal',
    launch,
    ...viewer,
    size: saneSize(viewer.size),
  } satisfies HostRequest);
  return {
    stream,
    resize: (wanted) => stream.tell(saneSize(wanted)),
    exitCode: () => exitOf(stream.result)?.exitCode ?? null,
    stopped: () =>
      (['saved', 'none', 'unsaved'] as const).find((edits) => edits === recordOf(stream.result).stopped),
  };
}

function saneSize({ columns, rows }: TerminalSize): TerminalSize {
  const within = (cells: number, usual: number): number =>
    cells >= 1 ? Math.max(2, Math.min(Math.floor(cells), 2000)) : usual;
  return { columns: within(columns, 80), rows: within(rows, 24) };
}
