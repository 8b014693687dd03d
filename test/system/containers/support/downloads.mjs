// What the test engines and cluster are made from. It is built once, and kept outside the checkout.
import { createHash } from 'node:crypto';
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import lockfile from 'proper-lockfile';

/** `full` is like twin's default image. `bare` has no git, zone data, C++ library, Node, tar or bash. */
export const images = { full: 'localhost/twin-test-full:latest', bare: 'localhost/twin-test-bare:latest' };

const packages = 'base-files,bash,coreutils,dash,findutils,git,grep,libstdc++6,sed,tzdata,util-linux';
const notInBare = ['*git*', 'zoneinfo', 'libstdc++*', 'libgcc_s*', 'node', 'tar', 'bash', 'perl*'];
const clusterPackages = ['server', 'node', 'client'].map((part) => `kubernetes-${part}=1.34.3`);

/** A folder with `full.tar` and `bare.tar`, which are root file systems, and `images.tar` with both as images. */
export const imageFolder = () =>
  builtOnce(['images', packages, notInBare, process.version], async (folder) => {
    const run = execa({ cwd: folder });
    const root = join(folder, 'root');
    const options = ['--variant=extract', `--include=${packages}`];
    await run('mmdebstrap', [...options, 'bookworm', root, ...(await debianSource())]);
    for (const path of ['usr/local/bin', 'etc/ssl/certs']) mkdirSync(join(root, path), { recursive: true });
    copyFileSync(process.execPath, join(root, 'usr/local/bin/node'));
    copyFileSync('/etc/ssl/certs/ca-certificates.crt', join(root, 'etc/ssl/certs/ca-certificates.crt'));
    writeFileSync(
      join(root, 'etc/passwd'),
      'root:x:0:0:root:/root:/bin/sh\nnode:x:1000:1000::/tmp:/bin/sh\n',
    );
    writeFileSync(join(root, 'etc/group'), 'root:x:0:\nnode:x:1000:\n');
    const manifest = [];
    for (const [name, without] of Object.entries({ full: [], bare: notInBare })) {
      const excluded = ['./dev/*', './var/cache/apt', './usr/share/doc', './usr/share/locale', ...without];
      await run('tar', [
        '-cf',
        `${name}.tar`,
        '-C',
        root,
        ...excluded.map((path) => `--exclude=${path}`),
        '.',
      ]);
      const settings = {
        os: 'linux',
        architecture: process.arch === 'x64' ? 'amd64' : process.arch,
        // With this, it also serves as the cluster's pause image.
        config: { Cmd: ['/bin/sleep', 'infinity'] },
        rootfs: { type: 'layers', diff_ids: [`sha256:${sha256(readFileSync(join(folder, `${name}.tar`)))}`] },
      };
      writeFileSync(join(folder, `${name}.json`), JSON.stringify(settings));
      manifest.push({ Config: `${name}.json`, RepoTags: [images[name]], Layers: [`${name}.tar`] });
    }
    writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
    const parts = manifest.flatMap(({ Config, Layers }) => [Config, ...Layers]);
    await run('tar', ['-cf', 'images.tar', 'manifest.json', ...parts]);
    rmSync(root, { recursive: true });
  });

/** The folder of etcd's and Kubernetes' programs. */
export async function clusterPrograms() {
  const built = await builtOnce(clusterPackages, async (folder) => {
    const channel = ['--override-channels', '-c', 'conda-forge'];
    await execa('micromamba', [
      'create',
      '-qy',
      '-p',
      join(folder, 'env'),
      ...channel,
      'etcd',
      ...clusterPackages,
    ]);
  });
  return join(built, 'env/bin');
}

/** Where apt knows no Debian mirror, mmdebstrap takes its own. */
async function debianSource() {
  const query = ['indextargets', '--format', '$(REPO_URI)', 'Origin: Debian', 'Label: Debian'];
  const [configured] = (await execa('apt-get', query)).stdout.split('\n');
  return configured ? [`deb ${configured} bookworm main`] : [];
}

async function builtOnce(inputs, build) {
  const cache = join(tmpdir(), `twin-test-containers-${userInfo().username}`);
  const folder = join(cache, sha256(JSON.stringify(inputs)).slice(0, 16));
  mkdirSync(cache, { recursive: true });
  const retries = { retries: 2000, factor: 1, minTimeout: 500 };
  const release = await lockfile.lock(folder, { realpath: false, stale: 120_000, retries });
  try {
    if (existsSync(folder)) return folder;
    rmSync(`${folder}.draft`, { recursive: true, force: true });
    mkdirSync(`${folder}.draft`);
    await build(`${folder}.draft`);
    renameSync(`${folder}.draft`, folder);
    return folder;
  } finally {
    await release();
  }
}

function sha256(data) {
  return createHash('sha256').update(data).digest('hex');
}
