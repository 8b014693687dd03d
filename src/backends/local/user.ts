import { readProcFile } from '../../support/processes.js';

/**
 * The host user that machines run as when twin is root, from a range that neither distributions nor
 * systemd hand out. Null when twin is a plain user, whose machines run as that user.
 */
export const machineOwner: number | null = process.geteuid?.() === 0 && !isPlainUserOutside() ? 60731 : null;

/** As under `unshare -r`, where there is no other user to become. */
function isPlainUserOutside(): boolean {
  return /^0 +[1-9]\d* +1$/.test(readProcFile('/proc/self/uid_map').trim());
}
