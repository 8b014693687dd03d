// A container may not make the user namespace with which `twin-unprivileged` works on other backends.
// So a machine that runs services may switch to a real second user, and end that user's processes.
import type { ForkSpec } from '../backend.js';

export const switchUserScript = `#!/bin/sh
# Runs a command that refuses to run as root, such as PostgreSQL.
[ "$(id -u)" = 0 ] || exec "$@"
setpriv --reuid=1000 true || { echo 'twin-unprivileged needs setpriv, and a run with --before' >&2; exit 1; }
export USER=twin LOGNAME=twin
exec setpriv --reuid=1000 --regid=1000 --clear-groups -- "$@"
`;

/** The only capabilities that a container gets. */
export function capabilitiesFor({ runsServices }: ForkSpec): string[] {
  return runsServices ? ['SETUID', 'SETGID', 'KILL'] : [];
}
