import type { Duplex, Readable } from 'node:stream';
import type { RegistryAuth } from '../support/network/registries.js';

/** Where machines run. A backend knows nothing of capsules. */
export interface Backend {
  readonly name: string;
  /** Whether a machine costs money for as long as it runs. */
  readonly isBilled?: boolean;
  /** Describes the guest, cheaply. Throws a `TwinError` that names the cure when no machine can start. */
  system(): Promise<GuestSystem>;
  /** The record that a layer was committed with, or null when the layer is not cached. Counts as a use. */
  findLayer(key: string): Promise<LayerRecord | null>;
  /** Starts a machine on a private, writable copy of a stack of layers. */
  fork(spec: ForkSpec): Promise<Machine>;
  /**
   * Has `count` machines ready for later forks like this one, by any run of this process. Only a backend on
   * which a wrong guess costs little offers it.
   */
  prefork?(spec: ForkSpec, count: number): Promise<void>;
  /** Every cached layer, for `twin cache`. */
  listLayers(): Promise<CachedLayer[]>;
  /** False when a machine is using the layer, which then stays. */
  removeLayer(key: string): Promise<boolean>;
  /** The host paths of the supplied layers that running machines read in place, which must not be pruned. */
  suppliesInUse?(): Promise<string[]>;
  /** The machines that any twin process of this user started and that still run. */
  list(): Promise<MachineInfo[]>;
  /**
   * Connects to a kept machine. Given a policy, this connection also carries the machine's traffic and
   * holds it to its limits, for as long as it lasts.
   */
  attach(machineId: string, serve?: NetworkPolicy): Promise<AttachedMachine>;
  /**
   * Starts an offline machine on the files that a kept machine left when it ended by itself, where the
   * backend still has them. `stop` with the old id then removes them.
   */
  salvage?(machineId: string): Promise<Machine | null>;
  /** Serves a kept machine's terminal to browsers from the service itself, and answers its address. */
  shareTerminal?(machineId: string, terminal: SharedTerminal): Promise<string>;
  /** Frees what the backend held on to between a run's machines. Throws if it may still be running. */
  endRun?(runId: string): Promise<void>;
  /** Resolves once the machine is confirmed gone. */
  stop(machineId: string): Promise<void>;
}

/** Why `doctor` starts no machine on a backend, if it does not. `unchecked` is set up, but would cost money to try. */
export type Readiness = { state: 'not-set-up' | 'unchecked'; detail: string } | undefined;

export interface GuestSystem {
  /** Changes whenever layers built here would no longer be valid: backend, base system and CPU. */
  id: string;
  arch: 'x64' | 'arm64';
  /** Such as `Debian GNU/Linux 12`. */
  description: string;
  cpus: number;
  /** How many machines may run at once. */
  capacity: number;
  /** Whether programs installed on the host also run in the guest. */
  runsHostPrograms: boolean;
  /** Trust rules that this backend cannot enforce, as sentences for the report. */
  caveats: string[];
}

/** A read-only host folder or file, shown at a path under `/opt/twin`. The key covers its content. */
export interface SuppliedLayer {
  kind: 'supplied';
  key: string;
  hostPath: string;
  guestPath: string;
}

/** What one machine changed under `/tmp`. It is only ever used on the stack that it was built on. */
interface BuiltLayer {
  kind: 'built';
  key: string;
}

export type Layer = SuppliedLayer | BuiltLayer;

export interface LayerRecord {
  title: string;
  notes: string[];
  /** Small facts that the builder wants back, such as a version that it read. */
  data?: Record<string, string>;
}

export interface CachedLayer {
  key: string;
  title: string;
  bytes: number;
  lastUsedMs: number;
}

/** With nothing allowed, a machine has its own loopback only. */
export interface NetworkPolicy {
  publicAddresses: boolean;
  /** Base URLs of the user's configured registries, reachable wherever they resolve to. */
  registries: string[];
  /** `host` or `host:port`, private ones too. */
  allowedHosts: string[];
  /** The host's proxy adds the user's login to reads of these registries' packages. */
  registryAuth?: RegistryAuth;
}

export const offline: NetworkPolicy = { publicAddresses: false, registries: [], allowedHosts: [] };

export interface ForkSpec {
  /** Bottom first. */
  layers: Layer[];
  network: NetworkPolicy;
  /** `build` machines can be committed; an `attempt` is thrown away; `keep` allows `Machine.keep`. */
  purpose: 'build' | 'attempt' | 'keep';
  runId: string;
  /** An IANA name for `/etc/localtime`. Defaults to UTC. */
  timeZone?: string;
  /** At most this many CPUs are visible. */
  cpus?: number;
  /** No file permission stops its commands, on a backend that can allow that. Never for a `build`. */
  superuser?: boolean;
  /** Its commands start services, which may need `twin-unprivileged`. Never for a `build`. */
  runsServices?: boolean;
  /** Stops the machine. */
  signal?: AbortSignal;
}

export interface MachineInfo {
  id: string;
  runId: string;
  state: 'running' | 'kept';
}

/**
 * A running sandbox with `sh`, `git`, zone data and twin's Node. When the machine itself is lost, its
 * methods throw a `TwinError` with the code `machine-lost`, and never make up an exit code.
 */
export interface Machine {
  readonly id: string;
  /** Processes that the command leaves behind live until the machine stops, and do not delay the result. */
  run(command: Command): Promise<CommandResult>;
  upload(upload: Upload): Promise<void>;
  /** A tar archive of those of the absolute paths that exist, named from `/`. */
  download(paths: string[], options?: DownloadOptions): Readable;
  /** The hosts that the proxy has refused so far. */
  refusedHosts(): string[];
  /** Stops the machine and caches its changes, all or nothing. Replaces a layer with the same key. */
  commit(key: string, record: LayerRecord): Promise<void>;
  /** Lets go of the machine, which then outlives this process and stops itself once idle for so long. */
  keep(idleMs: number): Promise<void>;
  /** Safe to call twice, and after `commit` or `keep`, when it does nothing. */
  stop(): Promise<void>;
}

export interface DownloadOptions {
  /** Leaves out files that the machine has not changed since it started. */
  onlyChanged?: boolean;
  /** The modification time that every entry gets. */
  modifiedMs?: number;
}

/** One of any number of connections to a kept machine. It holds the process open only while in use. */
export interface AttachedMachine extends Pick<Machine, 'id' | 'run' | 'upload' | 'download'> {
  /** Joins the machine's one terminal session, starting it with this command if none is running. */
  openTerminal(start: Pick<Command, 'argv' | 'cwd' | 'env' | 'umask'>, viewer: Viewer): Terminal;
  /** Tells the session's viewers that the machine is about to stop, and sends them away. */
  announceStop(edits: EditsAtStop): Promise<void>;
  /**
   * Calls back soon after the machine was used, and resolves when it has been idle for too long. It then
   * waits a short while to be stopped.
   */
  untilIdle(onUsed: () => void): Promise<void>;
  /** Settles when the connection has ended, for any reason. */
  readonly closed: Promise<void>;
  disconnect(): void;
}

/** A browser terminal. It replaces the machine's earlier one. */
export interface SharedTerminal {
  heading: { project: string; command: string; machine: string };
  /** For the link's query. */
  token: string;
  password: string;
  /** Starts the session, if none is running. */
  start: Pick<Command, 'argv' | 'cwd' | 'env'>;
}

export interface TerminalSize {
  columns: number;
  rows: number;
}

export interface Viewer {
  /** Of its window. The session is as large as fits every viewer. */
  size: TerminalSize;
  /** twin's own page takes on the session's size. Any other terminal keeps its own. */
  isPage?: boolean;
  /** Shown on the window's last row until the first key. */
  hint?: string;
}

/** What became of a stopped machine's edits. */
export type EditsAtStop = 'saved' | 'none' | 'unsaved';

/** One viewer's side of a session: drawings of the current screen come out, and keys go in. */
export interface Terminal {
  /** It ends when the session does. Destroy it then, or earlier to detach. */
  stream: Duplex;
  resize(size: TerminalSize): void;
  /** The session's exit code, once the stream has ended. */
  exitCode(): number | null;
  /** Set when the stream has ended because the machine is being stopped. */
  stopped(): EditsAtStop | undefined;
}

export interface Command {
  /** The program is looked up on `env.PATH`. One that is not found exits 127. */
  argv: string[];
  cwd: string;
  /** The whole environment. The backend adds only proxy and CA variables, where there is a network. */
  env: Record<string, string>;
  timeoutMs: number;
  umask?: number;
  /** Runs it on a terminal instead of a pipe. */
  terminal?: TerminalSize;
  /** Both streams, in the order written, unless `onStderr` takes one. */
  onOutput?: (chunk: Buffer) => void;
  onStderr?: (chunk: Buffer) => void;
  /** Standard input. Without it, that is empty. */
  input?: Readable;
  /** Kills the command and rejects. The machine stays. */
  signal?: AbortSignal;
  /** Does not count as use of a kept machine. */
  background?: boolean;
}

export interface CommandResult {
  exitCode: number | null;
  signal: string | null;
  timedOut: boolean;
  /** The limit of twin's that ended or starved the command, if one did. */
  exceeded?: 'memory' | 'processes' | 'output' | 'disk';
  durationMs: number;
}

/** Applied in this order. Parent folders are created, and what is in the way is replaced. */
export interface Upload {
  /** Absolute paths to delete. */
  remove?: string[];
  /** An uncompressed tar archive to unpack under an absolute path. */
  archive?: { into: string; tar: Readable | Buffer };
  files?: { path: string; content: string | Buffer; mode?: number }[];
}
