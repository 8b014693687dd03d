import { existsSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { chmod, cp, mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { hasErrorCode } from '../../support/errors.js';
import { guestPaths } from '../../support/guest-paths.js';
import { keyOf, sha256 } from '../../support/hash.js';
import { listFolder } from '../../support/json-file.js';
import { readSettings } from '../../support/network/settings-files.js';
import type { GuestSystem } from '../backend.js';
import { installedPtyAddon, resolverSettings, runtimeFiles } from '../guest/runtime.js';
import type { Store } from './store.js';

const PHP_SETTING =
  /^(?:(?:zend_)?extension|(?:display|display_startup|log)_errors|error_reporting|memory_limit|short_open_tag|zend\.(?:assertions|exception_\w+)) *= *"?[\w./&~ -]+"?/gm;

export const hostname = 'twin';

const unusedMs = 30 * 24 * 60 * 60_000;

// Parts of the system that distributions keep in /etc. None of them holds an account or a credential.
const systemFiles = [
  'ld.so.cache',
  'os-release',
  'debian_version',
  'protocols',
  'services',
  'mime.types',
  'inputrc',
  'shells',
  'locale.alias',
  'maven/m2.conf',
  'maven/logging',
  'ssl/certs/java/cacerts',
  'pki/ca-trust/extracted/java/cacerts',
  'pki/java/cacerts',
];
const systemFolders = /^(alternatives|fonts|crypto-policies|java|java-?\d+-openjdk|ImageMagick-\d+)$/;
// Secrets, and the hundreds of links to manual pages.
const unwantedFiles = /\.(password|key|gz)$/;

const generatedFiles = {
  hosts: `127.0.0.1 localhost ${hostname}\n::1 localhost ip6-localhost ip6-loopback\n`,
  'host.conf': 'multi on\n',
  hostname: `${hostname}\n`,
  'resolv.conf': resolverSettings,
  'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\nprotocols: files\nservices: files\n',
  passwd: `root:x:0:0:root:${guestPaths.home}:/bin/sh\ntwin:x:1000:1000:twin:${guestPaths.home}:/bin/sh\nnobody:x:65534:65534:nobody:/nonexistent:/bin/false\n`,
  group: 'root:x:0:\ntwin:x:1000:\nnogroup:x:65534:\n',
  'machine-id': `${sha256(hostname).slice(0, 32)}\n`,
};
const caBundlePaths = ['ssl/certs/ca-certificates.crt', 'ssl/cert.pem', 'pki/tls/certs/ca-bundle.crt'];

/** The folder that machines see as `runtimeFolder`, with their `/etc` in it. Made again when the host changes. */
export async function systemFolder(store: Store, arch: GuestSystem['arch']): Promise<string> {
  const files = runtimeFiles(installedPtyAddon(arch));
  const caFiles = Object.entries(process.env).filter(([name]) => /CERT|_CA/i.test(name));
  const watched = ['/etc/ld.so.cache', '/etc/alternatives', '/etc/ssl/certs/ca-certificates.crt'];
  const php = await phpSettings();
  const key = keyOf(
    php,
    files.map((file) => ('hostPath' in file ? sha256(readFileSync(file.hostPath)) : String(file.content))),
    [...watched, ...caFiles.map(([, path = '']) => path)].map((path) => [path, changedAt(path)]),
    [systemFiles, generatedFiles, systemFolders.source],
  );
  const systems = join(store.root, 'systems');
  const folder = join(systems, key);
  if (existsSync(folder)) {
    utimesSync(folder, new Date(), new Date());
    return folder;
  }
  for (const old of listFolder(systems).map((name) => join(systems, name))) {
    if (Date.now() - (changedAt(old) ?? Date.now()) > unusedMs) store.discard(old);
  }
  const draft = await mkdtemp(join(systems, 'draft-'));
  try {
    for (const file of files) {
      const content = 'hostPath' in file ? readFileSync(file.hostPath) : await file.content();
      await put(join(draft, file.name), content, file.mode);
    }
    // Mount points: for Node, and to cover a file with.
    for (const name of ['node', 'empty']) await put(join(draft, name), '');
    await writeEtc(join(draft, 'etc'), readFileSync(join(draft, 'ca.pem')));
    for (const [name, content] of php) await put(join(draft, 'etc', name), content);
    await openFolders(draft);
    await rename(draft, folder).catch((error) => {
      if (!hasErrorCode(error, 'ENOTEMPTY', 'EEXIST')) throw error;
    });
    return folder;
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

async function writeEtc(etc: string, caBundle: Buffer): Promise<void> {
  for (const [name, content] of Object.entries(generatedFiles)) await put(join(etc, name), content);
  for (const name of caBundlePaths) await put(join(etc, name), caBundle);
  const copy = (name: string, dereference: boolean): Promise<void> =>
    cp(join('/etc', name), join(etc, name), {
      recursive: true,
      dereference,
      verbatimSymlinks: !dereference,
      filter: isWanted,
    });
  await Promise.all([
    ...systemFiles.filter((name) => existsSync(join('/etc', name))).map((name) => copy(name, true)),
    ...listFolder('/etc')
      .filter((name) => systemFolders.test(name))
      .map((name) => copy(name, false)),
  ]);
}

/** The lines of PHP's settings that load extensions or say how errors show. The others may hold a password. */
async function phpSettings(): Promise<[name: string, content: string][]> {
  const homes = listFolder('/etc/php').map((version) => `php/${version}/cli`);
  const names = [
    ...['php.ini', ...homes.map((home) => `${home}/php.ini`)].filter((name) =>
      existsSync(join('/etc', name)),
    ),
    ...['php.d', ...homes.map((home) => `${home}/conf.d`)].flatMap((folder) =>
      listFolder(join('/etc', folder)).map((name) => `${folder}/${name}`),
    ),
  ];
  return Promise.all(
    names.map(async (name) => {
      const lines = (await readSettings(join('/etc', name))).match(PHP_SETTING) ?? [];
      return [name, `${lines.join('\n')}\n`];
    }),
  );
}

/** Only what any user of the host could read. A link that leads nowhere is harmless. */
async function isWanted(path: string): Promise<boolean> {
  if (unwantedFiles.test(path)) return false;
  const mode = (await stat(path).catch(() => null))?.mode ?? 0o004;
  return (mode & 0o004) !== 0;
}

async function put(path: string, content: string | Buffer, mode = 0o644): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, content);
  await chmod(path, mode);
}

async function openFolders(path: string): Promise<void> {
  await chmod(path, 0o755);
  for (const entry of await readdir(path, { withFileTypes: true })) {
    if (entry.isDirectory()) await openFolders(join(path, entry.name));
  }
}

function changedAt(path: string): number | undefined {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return undefined;
  }
}
