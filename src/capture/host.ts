import { readdir, readFile, readlink, stat } from 'node:fs/promises';
import { availableParallelism, release, version } from 'node:os';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import type { Capsule } from '../capsule/schema.js';
import { localeNames } from '../capsule/variables.js';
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

export async function describeOs(root: string): Promise<Capsule['os']> {
  const { platform, arch } = process;
  const [facts, caseInsensitive] = await Promise.all([readSystemFacts(), ignoresCase(root)]);
  return {
    platform,
    arch,
    release: release(),
    ...nameSystem(facts),
    cpus: availableParallelism(),
    ...(platform !== 'win32' && { umask: process.umask(), superuser: process.getuid?.() === 0 }),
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
  const [timeZone, missing] = await Promise.all([
    findTimeZone(env),
    platform === 'linux' ? findMissingLocales(env) : [],
  ]);
  return { timeZone, locale: findLocale(env, platform), ...(missing.length > 0 && { missing }) };
}

// Intl is asked last, since its first use is slow and it gives zones their old names.
async function findTimeZone({ TZ = '' }: Environment): Promise<string | null> {
  const chosen = TZ.replace(/^:/, '') || '/etc/localtime';
  if (!chosen.startsWith('/')) return chosen;
  const file = await readlink(chosen).catch(() => chosen);
  const zone =
    /zoneinfo(?:\.default)?\/(?:posix\/)?(.+)/.exec(file)?.[1] ??
    new Intl.DateTimeFormat().resolvedOptions().timeZone;
  return zone && zone !== 'Etc/Unknown' ? zone.replace('Etc/UTC', 'UTC') : null;
}

function findLocale(env: Environment, platform: NodeJS.Platform): string {
  const chosen = platform === 'win32' ? undefined : env.LC_ALL || env.LC_MESSAGES || env.LANG;
  if (!chosen && platform !== 'linux') return new Intl.DateTimeFormat().resolvedOptions().locale;
  return /^[a-z]{2,3}(_[A-Z]{2})?\b/.exec(chosen ?? '')?.[0].replace('_', '-') ?? 'en-US';
}

/** A locale that is named but not installed is a cause of failures in its own right. */
async function findMissingLocales(env: Environment): Promise<string[]> {
  const names = localeNames(env);
  const results = await Promise.all(
    names.map((name) => ask(['/usr/bin/locale', 'charmap'], { env: { LC_ALL: name, LOCPATH: env.LOCPATH } })),
  );
  return names.filter((_, index) => results[index]?.stderr.includes('Cannot set LC_CTYPE'));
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

async function ignoresCase(folder: string): Promise<boolean> {
  const names = await readdir(folder).catch((): string[] => []);
  const name = names.find((entry) => /[a-z]/.test(entry) && !names.includes(entry.toUpperCase()));
  if (!name) return process.platform !== 'linux';
  return Boolean(await stat(join(folder, name.toUpperCase())).catch(() => null));
}
