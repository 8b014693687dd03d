import { resolve } from 'node:path';
import { z } from 'zod';
import type { WebOptions } from '../src/machines/web-address.js';
import { usageError } from '../src/support/errors.js';
import { guestPaths } from '../src/support/guest-paths.js';
import { isLoopback } from '../src/support/network/host.js';
import { shellCommand } from '../src/support/shell.js';
import { type Access, hostFolder, requireAccess } from './shared/access.js';
import { machineArgument, machineOf } from './shared/machines.js';
import { toolResult } from './shared/result.js';
import { defineTool } from './shared/tool.js';

const webArguments = {
  host: z.string().max(255).optional().describe('Default 127.0.0.1. Set it only if the user asks.'),
  port: z.int().min(0).max(65_535).optional().describe('The port to listen on. Default: a free one.'),
  publicUrl: z
    .string()
    .max(1000)
    .optional()
    .describe("The https:// address of the user's tunnel to that port."),
  tlsCert: z.string().optional().describe('The path of a PEM certificate, to serve HTTPS.'),
  tlsKey: z.string().optional().describe('The path of its key.'),
};

export const openShell = defineTool({
  name: 'open_shell',
  title: 'Invite a person to a machine',
  description:
    'Use this when a person wants to work on a kept machine: it says how to attach, where commands start, and how to rerun the failure. ' +
    'With web, it starts a browser terminal and returns its link and password; each such call replaces the password and ends earlier connections. ' +
    'You need no shell yourself: use run_command.',
  input: {
    machine: machineArgument,
    web: z.boolean().optional().describe('Serve the terminal to browsers, until the machine stops.'),
    ...webArguments,
  },
  output: {
    machineId: z.string(),
    cwd: z.string().describe('Where shells and commands start, on the machine.'),
    rerun: z.string().optional().describe('The captured command, as shell text.'),
    attach: z.string().describe('What a person runs in a terminal on this host.'),
    url: z.string().optional().describe('The browser terminal, with its access token.'),
    user: z.string().optional(),
    password: z.string().optional(),
    localUrl: z.string().optional().describe('Where the tunnel must lead.'),
    warning: z.string().optional(),
  },
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true },
  async handle({ machine: prefix, web, ...options }, { access }) {
    if (!web && Object.keys(options).length > 0)
      throw usageError(
        `only the browser terminal takes ${Object.keys(options).join(', ')}`,
        'Add web: true.',
      );
    const { webAddressOf } = await import('../src/machines/web-address.js');
    const { openWebTerminal } = await import('../src/machines/web.js');
    const address = web ? await webAddressOf(permitted(options, access)) : undefined;
    const machine = await machineOf(prefix, access);
    const { id, record } = machine;
    const terminal = address && (await openWebTerminal(machine, address));
    const lines = [`Machine ${id} is ready. A person attaches with: twin shell ${id}`];
    if (terminal) {
      const { url, user, password, localUrl, warning } = terminal;
      lines.push(`Browser terminal on ${id}`, url, `user      ${user}`, `password  ${password}`);
      lines.push(...(localUrl ? [`tunnel to ${localUrl}`] : []), warning);
    }
    return toolResult(
      {
        machineId: id,
        cwd: record?.cwd ?? guestPaths.repo,
        rerun: record ? shellCommand(record.argv) : undefined,
        attach: `twin shell ${id}`,
        ...terminal,
      },
      {
        headline: lines.join('\n'),
        details: ({ cwd, rerun }) => `cwd    ${cwd}${rerun ? `\nrerun  ${rerun}` : ''}`,
        next: terminal
          ? 'Give the link, the password and the warning to the user, and post them nowhere.'
          : 'Tell the user how to attach, or work on the machine yourself with run_command and write_file.',
        verbatim: ['url', 'warning'],
      },
    );
  },
});

/** The options, with their paths resolved, once it is clear that this client may use them. */
function permitted(options: WebOptions, access: Access): WebOptions {
  const { host = '127.0.0.1', port, publicUrl, tlsCert, tlsKey } = options;
  // A port of the client's choosing may be one that a tunnel already shows to the world.
  if (!isLoopback(host) || port || publicUrl !== undefined)
    requireAccess(access, 'private', 'a browser terminal off loopback, or on a chosen port,');
  if (tlsCert !== undefined || tlsKey !== undefined) requireAccess(access, 'paths', 'reading a certificate');
  const inFolder = (path: string | undefined): string | undefined =>
    path && resolve(hostFolder(undefined, access) ?? '.', path);
  return { ...options, tlsCert: inFolder(tlsCert), tlsKey: inFolder(tlsKey) };
}
