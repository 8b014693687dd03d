/**
 * The host user that machines run as when twin is root, from a range that neither distributions nor
 * systemd hand out. Null when twin is a plain user, whose machines run as that user.
 */
export const machineOwner: number | null = process.geteuid?.() === 0 ? 60731 : null;
