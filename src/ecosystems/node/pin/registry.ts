import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import semver from 'semver';
import type { Dispatcher } from 'undici';
import { messageOf } from '../../../support/errors.js';
import { own } from '../../../support/shapes.js';
import { once } from '../memoise.js';
import {
  hasIntegrity,
  isPackageName,
  type NpmRegistries,
  type Packument,
  type PublishedVersion,
  packumentUrl,
  tarballUrl,
} from '../registry/packument.js';
import { admits, type PackageId } from '../requests.js';

const RETRY_DELAYS_MS = [500, 3000];

/** The npm registry, from inside a machine. Each thing is fetched once. */
export class Registry {
  private dispatcher: Dispatcher | undefined;
  private readonly limit = pLimit(12);
  private readonly packuments = new Map<string, Promise<Packument>>();
  private readonly tarballs = new Map<string, Promise<Buffer>>();

  constructor(
    private readonly registries: NpmRegistries,
    /** Only the long form of a package's description has its dates. */
    private readonly needsDates: boolean,
  ) {}

  async published(name: string, version: string): Promise<PublishedVersion | undefined> {
    return own((await this.packument(name)).versions, version);
  }

  /** What a package manager would take at that time: `preferred` or `latest` if it can, else the highest. */
  async newest(
    name: string,
    range: string,
    before: string | null,
    preferred?: string,
  ): Promise<string | null> {
    const { versions, time = {}, 'dist-tags': tags } = await this.packument(name);
    const existed = (version: string): boolean =>
      before === null || !(Date.parse(time[version] ?? '') > Date.parse(before));
    const candidates = Object.keys(versions).filter((version) => admits(range, version) && existed(version));
    return (
      [preferred, tags?.latest].find((version) => candidates.includes(version ?? '')) ??
      semver.maxSatisfying(candidates, range, { loose: true })
    );
  }

  async suitsMachine({ name, version }: PackageId): Promise<boolean> {
    const { os, cpu, libc } = (await this.published(name, version)) ?? {};
    return allows(os, 'linux') && allows(cpu, process.arch) && allows(libc, 'glibc');
  }

  tarball({ name, version }: PackageId): Promise<Buffer> {
    return once(this.tarballs, `${name}@${version}`, async () => {
      const published = await this.published(name, version);
      const tarball = published && (await this.get(tarballUrl(name, published, this.registries), '*/*'));
      if (!tarball) throw new Error(`the registry has no file for ${name}@${version}`);
      if (!hasIntegrity(tarball, published))
        throw new Error(`${name}@${version} does not match its checksum`);
      return tarball;
    });
  }

  private packument(name: string): Promise<Packument> {
    const accept = this.needsDates
      ? 'application/json'
      : 'application/vnd.npm.install-v1+json, application/json';
    return once(this.packuments, name, async () => {
      const body = isPackageName(name) ? await this.get(packumentUrl(name, this.registries), accept) : null;
      return { versions: {}, ...JSON.parse(body?.toString() ?? '{}') };
    });
  }

  /** Null for 404. */
  private async get(url: string, accept: string, delays = RETRY_DELAYS_MS): Promise<Buffer | null> {
    // A tree that is already right needs no request, and loading the client takes a fifth of its check.
    const { EnvHttpProxyAgent, fetch } = await import('undici');
    this.dispatcher ??= new EnvHttpProxyAgent({ proxyTunnel: false });
    try {
      return await this.limit(async () => {
        const response = await fetch(url, { dispatcher: this.dispatcher, headers: { accept } });
        const body = Buffer.from(await response.arrayBuffer());
        if (!response.ok && response.status !== 404) throw new Error(`status ${response.status}`);
        return response.ok ? body : null;
      });
    } catch (error) {
      if (delays.length === 0) throw new Error(`could not get ${url}: ${messageOf(error)}`);
      await sleep(delays[0]);
      return this.get(url, accept, delays.slice(1));
    }
  }
}

function allows(field: string[] | string | undefined, value: string): boolean {
  const list = [field ?? []].flat();
  if (list.includes(`!${value}`)) return false;
  return list.includes(value) || list.includes('any') || list.every((item) => item.startsWith('!'));
}
