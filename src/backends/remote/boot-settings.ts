/** What `boot.guest.ts` is told, as JSON in its one argument. */
export interface BootSettings {
  timeZone: string;
  /** At most this many CPUs are visible. */
  cpus?: number;
  /** The machine ends when the host has sent nothing for so long. */
  silenceMs?: number;
  /** The machine ends at this many processes. For a service that has no such limit of its own. */
  processes?: number;
  /** `host:port` addresses that a closed network cannot reach. */
  mustNotReach?: string[];
}

/** What the boot program says on standard error before it ends a machine. */
export const bootComplaints = {
  openNetwork: 'twin: the network is open',
  processes: 'twin: it went past its limit on processes',
} as const;
