import { constants } from 'node:os';
import { Command } from 'commander';
import { TwinError, usageError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import { interruptSignal } from '../interrupt.js';
import { backendOption } from '../machines.js';

const usage = 'Write it as: twin exec [machine] -- <command>';

export function execCommand(): Command {
  return new Command('exec')
    .description("Run one command on a kept machine, in the reporter's environment.")
    .summary('run one command on a kept machine')
    .usage('[options] [machine] -- <command>')
    .argument('[words...]')
    .addOption(backendOption())
    .action(async (words: string[], { backend }: { backend?: string }) => {
      // The parser drops the `--` that tells the machine from the command.
      const dashes = process.argv.indexOf('--');
      const argv = dashes === -1 ? [] : process.argv.slice(dashes + 1);
      const [prefix, ...extra] = words.slice(0, words.length - argv.length);
      if (argv.length === 0) throw usageError('no command was given after --', usage);
      if (extra.length > 0) throw usageError('only one machine can be named before --', usage);

      const { openMachine } = await import('../../machines/open.js');
      const { execOn } = await import('../../machines/work.js');
      const input = process.stdin.isTTY ? undefined : process.stdin;
      const { exitCode, signal, exceeded } = await execOn(await openMachine(prefix, backend), argv, {
        input,
        onOutput: writerTo(process.stdout),
        onStderr: writerTo(process.stderr),
        signal: interruptSignal(),
        timeoutMs: Number.POSITIVE_INFINITY,
      }).finally(() => input?.destroy());
      if (exceeded) {
        throw new TwinError('exceeded', `the command went over the machine's ${exceeded} limit`, {
          hint: `Raise it with TWIN_MAX_${exceeded.toUpperCase()}${exceeded === 'processes' ? '' : '_MB'}.`,
        });
      }
      process.exitCode = exitCode ?? 128 + Number(Reflect.get(constants.signals, signal ?? '') ?? 0);
    });
}

/** A pipe gets the bytes as they are. A terminal gets no escapes, which a stranger's code could abuse. */
function writerTo(stream: NodeJS.WriteStream): (chunk: Buffer) => void {
  const decoder = new TextDecoder();
  return (chunk) => stream.write(stream.isTTY ? printable(decoder.decode(chunk, { stream: true })) : chunk);
}
