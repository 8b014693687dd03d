import { Command } from 'commander';
import type { WebOptions } from '../../machines/web-address.js';
import { usageError } from '../../support/errors.js';
import { wholeNumber } from '../arguments.js';
import { backendOption, machineHelp } from '../machines.js';
import { print } from '../output.js';

interface ShellFlags extends WebOptions {
  backend?: string;
  web?: boolean;
}

export function shellCommand(): Command {
  return new Command('shell')
    .description('Open a terminal on a kept machine. Ctrl-] detaches, and the next `twin shell` re-attaches.')
    .summary('open a terminal on a kept machine')
    .argument('[machine]', machineHelp)
    .option('--web', 'serve it to browsers until the machine stops; run again for a new password')
    .option('--host <address>', 'the address to listen on (default: 127.0.0.1)')
    .option('--port <n>', 'the port to listen on (default: a free one)', wholeNumber(0, 65_535))
    .option('--public-url <url>', 'the https:// address of a tunnel to that port')
    .option('--tls-cert <file>', 'serve HTTPS with this PEM certificate')
    .option('--tls-key <file>', "the certificate's PEM key")
    .addOption(backendOption())
    .action(async (prefix: string | undefined, { backend, web, ...options }: ShellFlags) => {
      if (web) return serveToBrowsers(prefix, backend, options);
      if (Object.keys(options).length > 0) {
        throw usageError(
          '--host, --port, --public-url and --tls-… are for the browser terminal',
          'Add --web, or leave them out.',
        );
      }
      if (!process.stdin.isTTY || !process.stdout.isTTY) {
        throw usageError('twin shell needs an interactive terminal; use --web for a browser terminal');
      }
      const { openMachine } = await import('../../machines/open.js');
      const { showTerminal } = await import('../terminal.js');
      process.exitCode = await showTerminal(await openMachine(prefix, backend));
    });
}

async function serveToBrowsers(
  prefix: string | undefined,
  backend: string | undefined,
  options: WebOptions,
): Promise<void> {
  const { openMachine } = await import('../../machines/open.js');
  const { openWebTerminal } = await import('../../machines/web.js');
  const { webAddressOf } = await import('../../machines/web-address.js');
  const address = await webAddressOf(options);
  const machine = await openMachine(prefix, backend);
  const { url, user, password, localUrl, warning } = await openWebTerminal(machine, address);
  const lines = [`Browser terminal on ${machine.id}`, `user      ${user}`, `password  ${password}`];
  if (localUrl) lines.push(`tunnel to ${localUrl}`);
  print(url);
  process.stderr.write(`${lines.join('\n')}\n\n${warning}\n`);
}
