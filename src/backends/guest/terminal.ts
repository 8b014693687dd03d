import type { Terminal, TerminalSize } from '../backend.js';
import type { Multiplexer } from './channels.js';
import type { HostRequest, Launch } from './protocol.js';
import { exitOf } from './run.js';

/** Joins the terminal session of the agent at the other end. */
export function terminalOn(agent: Multiplexer, launch: Launch, size: TerminalSize): Terminal {
  const stream = agent.open({ op: 'terminal', launch, size: saneSize(size) } satisfies HostRequest);
  stream.once('end', () => stream.end());
  return {
    stream,
    resize: (wanted) => stream.tell(saneSize(wanted)),
    exitCode: () => exitOf(stream.result)?.exitCode ?? null,
  };
}

function saneSize({ columns, rows }: TerminalSize): TerminalSize {
  const within = (cells: number, usual: number): number =>
    cells >= 1 ? Math.min(Math.floor(cells), 2000) : usual;
  return { columns: within(columns, 80), rows: within(rows, 24) };
}
