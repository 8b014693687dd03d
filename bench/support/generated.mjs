// Projects of any size, whose packages come from a registry on loopback.
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { create } from 'tar';
import { commitAll, newFolder } from './workspace.mjs';

const RELEASES = { '1.0.0': '2020-01-01T00:00:00Z', '1.1.0': '2021-01-01T00:00:00Z' };

const GROUP_SIZE = 10;

export const packageName = (n) => `@bench/part-${n}`;

export const flatPackages = (count) => Array.from({ length: count }, (_, n) => packageName(n));

/** Direct dependencies that bring `count` packages in all. npm runs out of memory on 5,000 direct ones. */
export const groupedPackages = (count) =>
  Array.from({ length: Math.ceil(count / GROUP_SIZE) }, (_, n) => `@bench/group-${n}`);

/** Serves every `@bench` package in two releases. `registry.downloads` counts the tarballs sent. */
export async function withRegistry(work) {
  const registry = { url: '', downloads: 0 };
  const [folder, tarballs] = [newFolder('tarball'), new Map()];
  const tarballOf = (name, version) => {
    const path = `/${name}/-/${name.split('/')[1]}-${version}.tgz`;
    if (!tarballs.has(path)) {
      write(folder, 'package/package.json', JSON.stringify(manifestOf(name, version)));
      tarballs.set(path, create({ cwd: folder, gzip: true, sync: true }, ['package']).read());
    }
    const integrity = `sha512-${createHash('sha512').update(tarballs.get(path)).digest('base64')}`;
    return { tarball: new URL(path, registry.url), integrity };
  };
  const server = createServer((request, response) => {
    const path = decodeURIComponent(request.url);
    if (tarballs.has(path)) {
      registry.downloads++;
      return response.end(tarballs.get(path));
    }
    if (!/^\/@bench\/[\w-]+$/.test(path)) return response.writeHead(404).end();
    const name = path.slice(1);
    const versions = Object.keys(RELEASES).map((version) => [
      version,
      { ...manifestOf(name, version), dist: tarballOf(name, version) },
    ]);
    response.end(JSON.stringify({ name, versions: Object.fromEntries(versions), time: RELEASES }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  registry.url = `http://127.0.0.1:${server.address().port}/`;
  try {
    await work(registry);
  } finally {
    server.close().closeAllConnections();
  }
}

/** Committed and installed, with each package locked at its first release. Returns options for execa. */
export async function generateProject(registry, names, files) {
  const cwd = newFolder('generated');
  const all = {
    'package.json': JSON.stringify({ name: 'generated', dependencies: rangesOf(names) }),
    '.npmrc': `@bench:registry=${registry.url}\naudit=false\nomit-lockfile-registry-resolved=true\n`,
    '.gitignore': 'node_modules\n',
    ...files,
  };
  for (const [path, text] of Object.entries(all)) write(cwd, path, text);
  const options = { cwd, env: { npm_config_cache: newFolder('caches') } };
  await execa('npm', ['install', '--before=2020-06-01'], options);
  await commitAll(cwd);
  return options;
}

function manifestOf(name, version) {
  const members = name.includes('/group-') ? GROUP_SIZE - 1 : 0;
  const names = Array.from({ length: members }, (_, n) => `${name.replace('group', 'member')}-${n}`);
  return { name, version, main: 'package.json', dependencies: rangesOf(names) };
}

function rangesOf(names) {
  return Object.fromEntries(names.map((name) => [name, '^1.0.0']));
}

function write(folder, path, text) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
}
