import { expect, test } from 'vitest';
import { diagnose } from '../../../src/backends/local/cure.js';

const usual = { apparmorRestricts: false, userNamespacesOff: false };

test.each([
  [
    'bwrap: setting up uid map: Permission denied',
    { apparmorRestricts: true },
    'apparmor_restrict_unprivileged_userns=0',
  ],
  [
    'unshare: write failed /proc/self/uid_map: Operation not permitted',
    { apparmorRestricts: true },
    'apparmor_restrict',
  ],
  [
    'unshare: unshare failed: No space left on device',
    { userNamespacesOff: true },
    'user.max_user_namespaces',
  ],
  ['unshare: unshare failed: Operation not permitted', {}, 'In a container'],
  [
    'mount: /x: wrong fs type, bad option, bad superblock on overlay',
    { apparmorRestricts: true },
    'Set TWIN_HOME',
  ],
  ['node: error while loading shared libraries: libnode.so', {}, 'official build of Node'],
])('%s', (complaint, kernel, cure) => {
  expect(diagnose(complaint, '/cache', { ...usual, ...kernel }).hint).toContain(cure);
});
