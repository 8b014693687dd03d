import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { sampleCapsule } from '../../support/capsule.js';
import { checkout } from '../../support/twin.js';

const read = (path) => readFileSync(join(checkout, 'test', path), 'utf8');

function filesIn(fixture) {
  const folder = join(checkout, 'test/system/conda', fixture, 'repo');
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  const paths = files.map((file) => join(file.parentPath, file.name));
  const manifests = paths.filter((path) => !/\.(?:go|rs|java|py)$|ignore$/.test(path));
  return Object.fromEntries(manifests.map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}

function project(command, files, resolved = {}) {
  const runtimes = { node: '20.20.2', python: '3.12.4', go: '1.22.12', rustc: '1.81.0', java: '21.0.10' };
  return { files, capsule: sampleCapsule({ command: { argv: command.split(' ') }, runtimes, resolved }) };
}

const manifest = JSON.stringify({
  name: 'shop',
  engines: { node: '>=18' },
  workspaces: ['packages/*'],
  scripts: { test: 'node --test', prepare: 'npm run build', build: 'tsc' },
  dependencies: { ms: '^2.1.0', near: 'file:./near', other: 'npm:debug@^4' },
  overrides: { debug: { ms: '$ms' } },
  resolutions: { '**/debug/ms': '2.1.3' },
  pnpm: { overrides: { 'debug>ms@2': '2.1.3' }, patchedDependencies: { 'ms@2.1.3': 'ms.patch' } },
});

const node = (manager, lockfile, fixture, more = {}) =>
  project(
    `${manager} run test`,
    {
      'package.json': manifest,
      'packages/a/package.json': '{"name":"a","bin":{"a":"a.js"},"dependencies":{"ms":"2"}}',
      '.npmrc': '@shop:registry=https://example.com/\nlegacy-peer-deps=true\n',
      [lockfile]: read(`unit/node/fixtures/${fixture}.txt`),
      ...more,
    },
    { node: { ms: ['2.1.2'] } },
  );
const python = (command, files) => project(command, files, { python: { idna: '3.4', six: '1.16.0' } });

/** Small projects of each package manager, and a capsule for each. */
export const projects = {
  'npm 6': node('npm', 'package-lock.json', 'npm-1', { '.nvmrc': 'v20.1.0\n' }),
  npm: node('npm', 'package-lock.json', 'npm-3'),
  'pnpm 7': node('pnpm', 'pnpm-lock.yaml', 'pnpm-5'),
  pnpm: node('pnpm', 'pnpm-lock.yaml', 'pnpm-9', {
    'pnpm-workspace.yaml': 'packages: ["packages/*"]\ncatalog:\n  ms: "^2"\noverrides:\n  ms: "2"\n',
  }),
  yarn: node('yarn', 'yarn.lock', 'yarn-1'),
  berry: node('yarn', 'yarn.lock', 'berry', {
    '.yarnrc.yml':
      'yarnPath: ".yarn/y.cjs"\nnpmScopes:\n  a:\n    npmRegistryServer: "https://example.com"\n',
  }),
  bun: node('bun', 'bun.lock', 'bun'),
  pip: python('python -m pytest', {
    'requirements.txt':
      '-r base.txt\nidna[a,b]>=3.1,<4 ; python_version > "3" \\\n  --hash=sha256:aa # why\n-e .[test]\n',
    'base.txt':
      'six @ https://example.com/six-1.16.0.tar.gz\ngit+https://example.com/a.git@v1#egg=a\n./lib\n',
    'setup.cfg':
      '[metadata]\nname = shop\n[options]\npython_requires = >=3.9\ninstall_requires =\n  idna~=3.4\n',
    'environment.yml': 'dependencies:\n  - python=3.12\n  - pip:\n    - six==1.16.0\n',
  }),
  poetry: python('poetry run pytest', filesIn('python/fixtures/poetry-drift')),
  uv: python('uv run pytest', filesIn('python/fixtures/uv-drift')),
  go: project('go test ./...', {
    ...filesIn('builds/fixtures/go-humanize-zeros'),
    'go.work':
      'go 1.22\ntoolchain go1.22.5\nuse (\n  "./"\n)\nreplace example.com/x v1.0.0 => ../x // near\n',
  }),
  cargo: project('cargo test', {
    ...filesIn('builds/fixtures/rust-ignored-lockfile'),
    'rust-toolchain.toml': '[toolchain]\nchannel = "1.81"\n',
    'Cargo.lock':
      'version = 3\n[[package]]\nname = "itoa"\nversion = "1.0.1"\nsource = "registry+https://github.com/rust-lang/crates.io-index"\n',
  }),
  maven: project('mvn test', filesIn('builds/fixtures/maven-managed-version')),
  gradle: project('gradle test', filesIn('builds/fixtures/gradle-constraint')),
};
