import type { CommandResult, DownloadOptions, EditsAtStop, TerminalSize, Viewer } from '../backend.js';

export type Limit = NonNullable<CommandResult['exceeded']>;

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  umask?: number;
}

export interface RunRequest extends Launch {
  op: 'run';
  terminal?: TerminalSize;
  hasInput: boolean;
  background?: boolean;
  /** An open `stderr` channel. Without one, both streams share a pipe. */
  stderrChannel?: number;
}

export interface NetworkRequest {
  op: 'network';
  /** Added to every command. */
  env: Record<string, string>;
  /** Added too, when `preferProxy` is set or names cannot be served. */
  proxyEnv: Record<string, string>;
  preferProxy: boolean;
  /** Whether to listen at `proxyPort`. */
  proxy: boolean;
  /** Services on the host's loopback that appear at the same port on the machine's. */
  forwards: { host: string; port: number }[];
  /** A certificate to trust beside the host's, in `caFiles.extended`. */
  authority?: string;
}

/** What opens a channel from the host. Each ends with a result, or with `{ error, code }`. */
export type HostRequest =
  | RunRequest
  | NetworkRequest
  | { op: 'ping' }
  | { op: 'stderr' }
  | { op: 'remove'; paths: string[] }
  | { op: 'write'; path: string; mode?: number }
  | { op: 'unpack'; into: string }
  | ({ op: 'pack'; paths: string[] } & DownloadOptions)
  | { op: 'kill-all'; exceeded: Limit }
  | { op: 'keep'; idleMs: number }
  | { op: 'until-idle' }
  | ({ op: 'terminal'; launch: Launch } & Viewer)
  | { op: 'announce-stop'; edits: EditsAtStop };

/** What opens a channel from the guest. A `lookup` ends with the ports that the name may be reached at. */
export type GuestRequest =
  { op: 'proxy' } | { op: 'tunnel'; host: string; port: number } | { op: 'lookup'; host: string };

export interface Exit {
  exitCode: number | null;
  signal: string | null;
}

export type SessionEnd = Exit | { stopped: EditsAtStop };

/** Above the range that the kernel hands out, so that it is not in a test's way. */
export const proxyPort = 61128;

/** The machine's `/etc/resolv.conf`. */
export const resolverSettings = 'nameserver 127.0.0.53\n';

/** Where a kept machine's agent listens, unless it was handed a socket. */
export const agentSocket = '\0twin-agent';

export const runtimeFolder = '/opt/twin/runtime';

/** The extended bundle lies outside `/tmp`, so that no layer holds it. */
export const caFiles = { hosts: `${runtimeFolder}/ca.pem`, extended: '/dev/shm/twin-ca.pem' };
