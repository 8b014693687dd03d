import { setting } from '../../support/setting.js';
import { type Limits, machineLimits, megabyte } from '../limits.js';

/** What the operator may set. */
export interface PodSettings {
  limits: Limits;
  cpus: number;
  /** How long a pod may wait for room. */
  startSeconds: number;
  deadlineHours: number;
  runtimeClass: string | undefined;
  allowsOpenNetwork: boolean;
}

/** Nodes differ, so a pod gets what it would on a computer of this size. */
const assumedMemoryBytes = 8 * 1024 * megabyte;

export function podSettings(): PodSettings {
  return {
    limits: machineLimits(assumedMemoryBytes),
    cpus: setting('TWIN_POD_CPUS', 2),
    startSeconds: setting('TWIN_POD_START_SECONDS', 120),
    deadlineHours: setting('TWIN_POD_DEADLINE_HOURS', 12),
    runtimeClass: process.env.TWIN_POD_RUNTIME_CLASS || undefined,
    allowsOpenNetwork: process.env.TWIN_POD_OPEN_NETWORK === 'allow',
  };
}
