import { text } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import { Command } from 'commander';
import { notAnEvent, parseStopEvent } from '../../hook/protocol.js';
import { interruptSignal } from '../interrupt.js';
import { print } from '../output.js';

export function hookCommand(): Command {
  return new Command('hook')
    .summary("check a coding agent's change before it stops")
    .description(
      'A Stop hook for Claude Code and Codex. It reads the event on stdin, runs `twin verify` on the work tree, and sends the agent back if its change breaks a test, still fails or passes by a shortcut.',
    )
    .allowUnknownOption()
    .allowExcessArguments()
    .action((_flags, { args }: Command) => run(args));
}

async function run([extra]: string[]): Promise<void> {
  if (extra !== undefined) throw notAnEvent(`it got ${extra}`);
  if (isatty(0)) throw notAnEvent('stdin is a terminal');
  const event = parseStopEvent(await text(process.stdin));
  const { answerStop } = await import('../../hook/stop.js');
  print(JSON.stringify(await answerStop(event, interruptSignal())));
}
