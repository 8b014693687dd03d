import { readFile } from 'node:fs/promises';
import { release, version } from 'node:os';
import { parseEnv } from 'node:util';
import type { Capsule } from '../capsule/schema.js';
import { ask } from './ask.js';
import type { Environment } from './options.js';

type SystemName = Pick<Capsule['os'], 'distro' | 'distroVersion' | 'libc' | 'libcVersion'>;

/** What each system says of itself. */
interface SystemFacts {
  platform: string;
  /** Linux: `/etc/os-release`. macOS: `SystemVersion.plist`. Windows: the edition's name. */
  identity: string;
  /** Linux: the output of `ldd --version`. */
  ldd?: string;
}

export async function describeOs(): Promise<Capsule['os']> {
  const { platform, arch } = process;
  return { platform, arch, release: release(), ...nameSystem(await readSystemFacts()) };
}

export function nameSystem({ platform, identity, ldd = '' }: SystemFacts): SystemName {
  const noLibc = { libc: null, libcVersion: null };
  if (platform === 'darwin') {
    const distroVersion = /<key>ProductVersion<\/key>\s*<string>([^<]+)/.exec(identity)?.[1] ?? null;
    return { distro: 'macos', distroVersion, ...noLibc };
  }
  if (platform === 'win32') {
    return { distro: 'windows', distroVersion: identity.replace(/^Windows /, '') || null, ...noLibc };
  }
  const fields: Environment = { ...parseEnv(identity) };
  const libc = /musl/.test(ldd) ? 'musl' : /glibc|gnu libc|Free Software/i.test(ldd) ? 'glibc' : null;
  return {
    distro: fields.ID ?? null,
    distroVersion: fields.VERSION_ID ?? null,
    libc,
    libcVersion: (libc && / (\d+(?:\.\d+)+)$/m.exec(ldd)?.[1]) ?? null,
  };
}

async function readSystemFacts(): Promise<SystemFacts> {
  const { platform } = process;
  const read = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '');
  if (platform === 'win32') return { platform, identity: version() };
  if (platform === 'darwin') {
    return { platform, identity: await read('/System/Library/CoreServices/SystemVersion.plist') };
  }
  const [identity, ldd] = await Promise.all([
    read('/etc/os-release'),
    ask(['/usr/bin/ldd', '--version'], { env: {} }),
  ]);
  return { platform, identity, ldd: `${ldd.stdout}${ldd.stderr}` };
}
