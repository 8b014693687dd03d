import { guestPaths } from '../../support/guest-paths.js';
import { checkedZone } from '../../support/zone-names.js';
import type { ForkSpec } from '../backend.js';
import type { GuestConnection } from '../guest/connection.js';
import { runtimeFolder } from '../guest/protocol.js';
import type { BootSettings } from './boot-settings.js';

const heartbeatMs = 20_000;
const silenceMs = 3 * 60_000;

/** In place of `agentCommand`: it first sets the zone, the resolver and the CPUs. It needs a writable `/etc`. */
export function bootCommand(spec: ForkSpec, more: Partial<BootSettings> = {}): string[] {
  const settings: BootSettings = {
    timeZone: checkedZone(spec.timeZone),
    cpus: spec.cpus,
    // A machine to keep must outlive its first connection, and stops itself once idle.
    silenceMs: spec.purpose === 'keep' ? undefined : silenceMs,
    ...more,
  };
  return [guestPaths.node, `${runtimeFolder}/boot.cjs`, JSON.stringify(settings)];
}

/** A network can drop a connection without closing it. With this, both of its ends find out. */
export function keepInTouch(connection: GuestConnection): void {
  const timer = setInterval(() => connection.call({ op: 'ping' }).catch(() => {}), heartbeatMs).unref();
  connection.closed.then(() => clearInterval(timer));
}
