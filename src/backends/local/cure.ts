import { readdirSync } from 'node:fs';
import { TwinError } from '../../support/errors.js';
import { printable } from '../../support/printable.js';
import { readProcFile } from '../../support/processes.js';

const otherBackend = 'Or use `--backend docker`.';
const ALLOW_NAMESPACES = 'sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0';
export const UNLOAD_PROFILE =
  'Unload its profile with `sudo apparmor_parser -R /etc/apparmor.d/bwrap-userns-restrict`.';

interface KernelSettings {
  apparmorRestricts: boolean;
  userNamespacesOff: boolean;
  bubblewrapConfined?: boolean;
}

export function kernelSettings(): KernelSettings {
  const is = (name: string, value: string): boolean => readProcFile(`/proc/sys/${name}`).trim() === value;
  return {
    apparmorRestricts: is('kernel/apparmor_restrict_unprivileged_userns', '1'),
    userNamespacesOff: is('kernel/unprivileged_userns_clone', '0') || is('user/max_user_namespaces', '0'),
    bubblewrapConfined: isBubblewrapConfined(),
  };
}

/** From 25.10 Ubuntu loads a profile under which all that bubblewrap starts has no capabilities, whatever the sysctl says. */
export function isBubblewrapConfined(): boolean {
  try {
    return readdirSync('/sys/kernel/security/apparmor/policy/profiles').some((name) =>
      name.startsWith('unpriv_bwrap.'),
    );
  } catch {
    return false;
  }
}

export function noSandbox(why: string, cure: string): TwinError {
  return new TwinError('no-sandbox', `no local sandbox can start: ${why}`, {
    hint: `${cure} ${otherBackend}`,
  });
}

/** Turns what a sandbox printed as it failed to start into its cause and cure. */
export function diagnose(complaint: string, cache: string, kernel: KernelSettings): TwinError {
  const said = printable(complaint).split('\n', 1)[0] || 'it printed nothing';
  const denied = /namespace|uid.map|unshare|loopback|Operation not permitted|Permission denied/i.test(said);
  if (kernel.userNamespacesOff) {
    return noSandbox(
      'user namespaces are turned off',
      'Turn them on with `sudo sysctl user.max_user_namespaces=15000` and, on Debian, `sudo sysctl kernel.unprivileged_userns_clone=1`.',
    );
  }
  if (kernel.bubblewrapConfined && (denied || /setpriv|setres[ug]id/.test(said))) {
    const sysctl = kernel.apparmorRestricts ? ` Also run \`${ALLOW_NAMESPACES}\`.` : '';
    return noSandbox(`AppArmor confines bubblewrap (${said})`, UNLOAD_PROFILE + sysctl);
  }
  if (kernel.apparmorRestricts && denied) {
    return noSandbox(
      `AppArmor restricts user namespaces (${said})`,
      `Allow them with \`${ALLOW_NAMESPACES}\`.`,
    );
  }
  if (/overlay|^mount:/.test(said)) {
    return noSandbox(
      `the cache at ${cache} cannot hold an overlay (${said})`,
      'Set TWIN_HOME to a folder on ext4, XFS or Btrfs, not on NFS or another overlay. Linux 5.11 or later is needed.',
    );
  }
  if (/shared libraries|execvp|execute .*\/node|ENOENT/.test(said)) {
    return noSandbox(
      said,
      'twin needs util-linux, and an official build of Node or one whose libraries are in /usr.',
    );
  }
  if (/Unknown option/.test(said)) return noSandbox(said, 'Install bubblewrap 0.7 or later.');
  if (/Can't (find source|bind mount|open source)/.test(said)) {
    return noSandbox(said, 'Run the command again: the cache may have been pruned under it.');
  }
  return noSandbox(
    said,
    'In a container, user namespaces and a mount of /proc must be allowed, as `docker run --privileged` does.',
  );
}
