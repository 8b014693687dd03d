import { Command } from 'commander';
import { usageError } from '../../support/errors.js';
import { collect, wholeNumber } from '../arguments.js';
import { INTERRUPTED_EXIT, interruptSignal, outliveStdout } from '../interrupt.js';

const DEFAULT_PORT = 8946;
const LAST_ANSWERS_MS = 1000;
const HTTP_ONLY = ['host', 'port', 'serverName', 'allowCapture', 'allowPaths', 'allowPrivate'];

interface McpFlags {
  http?: boolean;
  host: string;
  port: number;
  serverName?: string[];
  allowCapture?: boolean;
  allowPaths?: boolean;
  allowPrivate?: boolean;
  maxRuns?: number;
  maxQueue?: number;
}

export function mcpCommand(): Command {
  return new Command('mcp')
    .summary('serve MCP to an agent')
    .description(
      'Serve MCP on stdio, or on Streamable HTTP at /mcp. HTTP takes the bearer token in TWIN_MCP_TOKEN, ' +
        'or else a random one that is shown on stderr.',
    )
    .option('--http', 'serve Streamable HTTP')
    .option('--host <address>', 'the address to listen on', '127.0.0.1')
    .option('--port <n>', 'the port to listen on; 0 takes a free one', wholeNumber(0, 65_535), DEFAULT_PORT)
    .option('--server-name <name>', 'a further name to accept in Host and Origin; repeatable', collect)
    .option('--allow-paths', "let HTTP clients name this host's files and use its clone")
    .option('--allow-private', "let HTTP clients spend this host's credentials and reach its private network")
    .option('--allow-capture', 'let HTTP clients run any command on this host; implies --allow-paths')
    .option('--max-runs <n>', 'runs at once (default: one for each core and 2 GiB)', wholeNumber(1, 1000))
    .option('--max-queue <n>', 'runs that may wait for a slot (default: 100)', wholeNumber(0, 10_000))
    .action(serveMcp);
}

async function serveMcp(flags: McpFlags, command: Command): Promise<void> {
  if (!flags.http && HTTP_ONLY.some((name) => command.getOptionValueSource(name) === 'cli'))
    throw usageError(
      '--host, --port, --server-name and --allow-… are for HTTP',
      'Add --http, or leave them out.',
    );
  // Node would read an empty address as every interface.
  if (!flags.host) throw usageError('--host is empty', 'Give an address, such as 127.0.0.1.');
  const { host, port, serverName: serverNames = [], allowCapture = false, allowPaths = false } = flags;
  const access = {
    capture: allowCapture,
    paths: allowPaths || allowCapture,
    private: flags.allowPrivate ?? false,
  };
  const { serve } = await import('../../mcp/serve.js');
  const signal = interruptSignal();
  outliveStdout();
  await serve({
    limits: { maxRunning: flags.maxRuns, maxWaiting: flags.maxQueue },
    http: flags.http ? { host, port, serverNames, access } : undefined,
    signal,
  });
  if (signal.aborted) process.exitCode = INTERRUPTED_EXIT;
  // The runs are over. An open connection or pipe must not keep the process.
  setTimeout(() => process.exit(), LAST_ANSWERS_MS).unref();
}
