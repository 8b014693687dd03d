import { readdir, readFile, stat } from 'node:fs/promises';
import { availableParallelism, release, version } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { execa } from 'execa';
import type { Capsule } from '../capsule/schema.js';
import { localeNames } from '../capsule/variables.js';
import type { Environment } from './options.js';

type SystemName = Pick<Capsule['os'], 'distro' | 'distroVersion' | 'libc' | 'libcVersion'>;

/** What each system says of itself. */
export interface SystemFacts {
  platform: string;
  /** Linux: `/etc/os-release`. macOS: `SystemVersion.plist`. Windows: the edition's name. */
  identity: string;
  /** Linux: the output of `ldd --version`. */
  ldd?: string;
}

export async function describeOs(root: string): Promise<Capsule['os']> {
  const { platform, arch } = process;
  const [facts, caseInsensitive] = await Promise.all([readSystemFacts(), ignoresCase(root)]);
  return {
    platform,
    arch,
    release: release(),
    ...nameSystem(facts),
    cpus: availableParallelism(),
    ...(platform !== 'win32' && { umask: process.umask() }),
    caseInsensitive,
  };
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

/** The zone and locale that the command sees, which its own variables may set apart from twin's. */
export async function describeLocale(
  env: Environment,
  platform: NodeJS.Platform,
): Promise<Capsule['locale']> {
  const missing = platform === 'linux' ? await findMissingLocales(env) : [];
  const own = new Intl.DateTimeFormat().resolvedOptions();
  const chosen = platform === 'win32' ? undefined : env.LC_ALL || env.LC_MESSAGES || env.LANG;
  const named = /^[a-z]{2,3}(_[A-Z]{2})?\b/.exec(chosen ?? '')?.[0].replace('_', '-');
  const timeZone = env.TZ && env.TZ !== process.env.TZ ? env.TZ : own.timeZone;
  return {
    timeZone: timeZone && timeZone !== 'Etc/Unknown' ? timeZone : null,
    locale: named ?? (chosen ? 'en-US' : own.locale),
    ...(missing.length > 0 && { missing }),
  };
}

/** A locale that is named but not installed is a cause of failures in its own right. */
async function findMissingLocales(env: Environment): Promise<string[]> {
  const names = localeNames(env);
  const results = await Promise.all(
    names.map((name) =>
      execa('/usr/bin/locale', ['charmap'], {
        env: { LC_ALL: name, LOCPATH: env.LOCPATH },
        extendEnv: false,
        reject: false,
      }),
    ),
  );
  return names.filter((_, index) => results[index]?.stderr?.includes('Cannot set LC_CTYPE'));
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
    execa('/usr/bin/ldd', ['--version'], { reject: false, all: true, timeout: 5000, env: { LC_ALL: 'C' } }),
  ]);
  return { platform, identity, ldd: ldd.all };
}

async function ignoresCase(folder: string): Promise<boolean> {
  const names = await readdir(folder).catch((): string[] => []);
  const name = names.find((entry) => /[a-z]/.test(entry) && !names.includes(entry.toUpperCase()));
  if (!name) return process.platform !== 'linux';
  return Boolean(await stat(join(folder, name.toUpperCase())).catch(() => null));
}
