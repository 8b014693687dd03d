import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { kitFor } from '../../../src/backends/remote/kit.js';
import { sharedHome } from '../../support/twin.js';

const elfMachines = { x64: 62, arm64: 183 };

test("brings the terminal addon for the guest's CPU, not the host's", async () => {
  vi.stubEnv('TWIN_HOME', sharedHome);
  const arch = process.arch === 'x64' ? 'arm64' : 'x64';
  const complete = { node: '/usr/bin/node', hasGit: true, hasZones: true, hasCxxLibrary: true };
  const { files } = await kitFor({ arch, description: 'Linux', libraries: '/lib', ...complete });
  const addon = files.find(({ guestPath }) => guestPath.endsWith('/pty.node'));
  expect(readFileSync(addon.hostPath).readUInt16LE(18)).toBe(elfMachines[arch]);
});
