import { describe, expect, test } from 'vitest';
import { nodeEcosystem } from '../../../src/ecosystems/node/index.js';
import { publicRegistries } from '../../support/registries.js';
import { capsuleOf, npmLock, planFor, treeOf } from './planning.js';

const manifest = { name: 'app', scripts: { test: 'jest' }, dependencies: { ms: '^2.0.0' } };
const LOCKED = {
  'package.json': manifest,
  'package-lock.json': npmLock(manifest, { ms: '2.1.0' }),
  'a.js': '',
};
const installed = { ms: ['2.1.0'] };
const layerOf = ({ inputs, dependencies, env }) => ({ inputs, dependencies, env });
const versionsOf = ({ toolchains }) =>
  Object.fromEntries(toolchains.map(({ name, version }) => [name, version]));

describe('the dependencies layer', () => {
  test('is one plain install when nothing drifted', async () => {
    const plan = await planFor(LOCKED, { installed });
    expect(plan.dependencies.map(({ title }) => title)).toEqual(['install dependencies (npm ci)']);
    expect([plan.inputs, plan.project]).toEqual([['package-lock.json'], []]);
  });

  test('is shared by capsules of other dates and by a fix to a script or the version', async () => {
    const fix = {
      'package.json': { ...manifest, version: '2.0.0', scripts: { test: 'TZ=UTC jest' } },
      'a.js': 'fixed',
    };
    const other = await planFor(LOCKED, { createdAt: '2024-01-01T00:00:00Z', fix });
    expect(layerOf(other)).toEqual(layerOf(await planFor(LOCKED, { installed })));
  });

  test.for([
    ['no lockfile', { 'package.json': manifest }],
    ['a stale one', { ...LOCKED, 'package.json': { dependencies: { ms: '^1.0.0' } } }],
  ])("keeps to the capsule's date with %s", async ([, files]) => {
    expect((await planFor(files)).dependencies[0].script).toContain('--before=2021-06-01T00:00:00Z');
  });

  test('has no pins when they are turned off', async () => {
    const drifted = { installed: { ms: ['2.1.3'] } };
    expect((await planFor(LOCKED, drifted)).dependencies).toHaveLength(2);
    expect((await planFor(LOCKED, { ...drifted, pin: false })).dependencies).toHaveLength(1);
  });

  test('sees settings, patches and local packages, and no other source', async () => {
    const { inputs } = await planFor(
      {
        'package.json': {
          dependencies: { lib: 'file:vendor/lib' },
          pnpm: { patchedDependencies: { 'ms@2.1.0': 'patches/ms.patch' } },
        },
        '.npmrc': '',
        'patches/ms.patch': '',
        'vendor/lib/package.json': { dependencies: { inner: 'file:../inner.tgz' } },
        'vendor/lib/index.js': '',
        'vendor/library.js': '',
        'vendor/inner.tgz': '',
      },
      { argv: ['pnpm', 'test'] },
    );
    expect(inputs).toEqual([
      '.npmrc',
      'patches/ms.patch',
      'vendor/inner.tgz',
      'vendor/lib/index.js',
      'vendor/lib/package.json',
    ]);
  });

  test("takes a mirror's packages from the user's registry, with their hashes", async () => {
    const links = {
      ms: 'https://mirror.example/ms/download/ms-2.1.0.tgz?cache=0',
      '@a/b': `${publicRegistries.npm}@a/b/-/b-1.0.0.tgz`,
      '@own/c': 'https://own.example/@own/c/-/c-1.0.0.tgz',
      sheet: 'https://cdn.example/sheet-1.0.0.tgz',
    };
    const entries = Object.entries(links).map(([name, resolved]) => [
      name,
      { version: '2.1.0', resolved, integrity: 'sha512-x' },
    ]);
    const files = {
      ...LOCKED,
      '.npmrc': '@own:registry=https://own.example\r\n',
      'package-lock.json': { dependencies: Object.fromEntries(entries) },
    };
    const [install] = (await planFor(files, { registry: 'https://npm.example/all/' })).dependencies;
    const written = Object.values(JSON.parse(install.files['/tmp/twin/repo/package-lock.json']).dependencies);
    expect(written.map(({ resolved, integrity }) => `${resolved} ${integrity}`)).toEqual([
      'https://npm.example/all/ms/-/ms-2.1.0.tgz sha512-x',
      'https://npm.example/all/@a/b/-/b-1.0.0.tgz sha512-x',
      `${links['@own/c']} sha512-x`,
      `${links.sheet} sha512-x`,
    ]);
  });
});

describe('the project layer', () => {
  test("runs each workspace's install scripts after those that it depends on", async () => {
    const plan = await planFor({
      'package.json': {
        workspaces: ['packages/*'],
        scripts: { postinstall: 'patch-package', prepare: 'husky' },
      },
      'packages/a/package.json': { name: 'a', dependencies: { b: '*' }, scripts: { prepare: 'tsc' } },
      'packages/b c/package.json': { name: 'b', scripts: { install: 'make', postinstall: 'strip' } },
    });
    expect(plan.project[0].script.match(/^\(cd.*/gm)).toEqual([
      "(cd './packages/b c'; npm run install)",
      '(cd ./packages/a; npm run prepare)',
      '(cd ./.; npm run postinstall)',
    ]);
    expect(Object.values(plan.dependencies[0].files).join()).not.toContain('scripts');
  });

  test("makes a workspace's program executable only if it is not committed so", async () => {
    const stepsFor = async (bin) => {
      const files = { 'package.json': { workspaces: ['a'] }, 'a/package.json': { name: 'a', bin } };
      const plan = await planFor({ ...files, 'a/executable.sh': '', 'a/plain.js': '' });
      return plan.project.map(({ script }) => script);
    };
    const ready = { one: 'executable.sh', two: 'dist/unbuilt.js' };
    expect(await stepsFor(ready)).toEqual([]);
    expect(await stepsFor({ ...ready, three: 'plain.js' })).toEqual(['chmod -f +x -- a/plain.js || true']);
  });

  test('is empty when the project turns scripts off', async () => {
    const plan = await planFor({
      'package.json': { scripts: { prepare: 'tsc' } },
      '.npmrc': 'ignore-scripts = true',
    });
    expect(plan.project).toEqual([]);
  });
});

describe('a workspace that is loaded from build output', () => {
  const notesWith = async ({ root, core, files }) => {
    const plan = await planFor({
      'package.json': { workspaces: ['packages/*'], scripts: { test: 'vitest', ...root } },
      'packages/app/package.json': { name: 'app', main: 'dist/app.js', dependencies: { core: '*' } },
      'packages/core/package.json': {
        name: 'core',
        exports: { '.': { types: './core.d.ts', import: './dist/core.js' } },
        scripts: { build: 'tsc', ...core },
      },
      ...files,
    });
    return plan.notes;
  };
  const advice = 'Git does not hold the built files of core. If the command needs them, pass --setup';

  test.for([
    [{}, "'(cd packages/core && npm run build)'"],
    [
      { root: { build: 'turbo build', pretest: 'npm run build', prepare: 'patch-package' } },
      "'npm run build'",
    ],
  ])('gets a note with the command that builds it: %j', async ([project, command]) => {
    expect(await notesWith(project)).toEqual([`${advice} ${command}.`]);
  });

  test.for([
    { root: { postinstall: 'npm run build' } },
    { core: { prepare: 'tsc' } },
    { files: { 'packages/core/dist/core.js': '' } },
  ])('gets none when it will be there: %j', async (project) => {
    expect(await notesWith(project)).toEqual([]);
  });
});

describe('what is installed', () => {
  const runtimes = { node: '26.7.0', bun: '1.3.14', deno: '2.9.5', python: '3.14.7' };
  const tools = { npm: '12.0.2', pnpm: '10.20.0', yarn: '1.22.22' };

  test('leaves out the runtimes that a capsule lists and the command does not use', async () => {
    expect(versionsOf(await planFor(LOCKED, { runtimes, tools }))).toEqual({ node: '26.7.0', npm: '12.0.2' });
  });

  test('includes a tool that a script leads to', async () => {
    const files = {
      'package.json': { scripts: { test: 'npm run unit', unit: 'bun test', other: 'yarn x' } },
    };
    expect(Object.keys(versionsOf(await planFor(files, { runtimes, tools })))).toEqual([
      'node',
      'npm',
      'bun',
    ]);
  });

  test.for([
    ['14.21.3', '6'],
    ['18.12.1', '8'],
    ['22.11.0', '10'],
    ['26.7.0', '11'],
  ])('Node %s gets npm %s when the capsule names none', async ([node, npm]) => {
    expect(versionsOf(await planFor(LOCKED, { runtimes: { node }, tools: {} })).npm).toBe(npm);
  });

  test('takes the declared manager when the capsule has no version of it', async () => {
    const files = { 'package.json': { ...manifest, packageManager: 'pnpm@9.12.3+sha512.abc' } };
    expect(versionsOf(await planFor(files, { argv: ['node', 'a.js'] })).pnpm).toBe('9.12.3');
  });

  test('is nothing for a Python command beside a package.json', async () => {
    expect(await planFor(LOCKED, { argv: ['pytest'], runtimes })).toBeNull();
  });

  test.for([
    [{ cwd: 'web/test' }, 'web'],
    [{ argv: ['npm', '--prefix', 'web', 'test'] }, 'web'],
    [{ argv: ['sh', '-c', 'cd web && npm test'] }, 'web'],
    [{ cwd: 'packages/a' }, '.'],
  ])('%j installs in %s', async ([capsule, folder]) => {
    const files = {
      'package.json': { workspaces: ['packages/*'] },
      'packages/a/package.json': manifest,
      'web/package.json': manifest,
      'web/test/package.json': { type: 'module' },
    };
    expect((await planFor(files, capsule)).dependencies[0].cwd).toBe(folder);
  });
});

test('a pnpm workspace whose root has no package.json is installed from that root', async () => {
  const files = { 'pnpm-workspace.yaml': 'packages: [app]\n', 'app/package.json': manifest };
  const { dependencies, inputs } = await planFor(files, { cwd: 'app', argv: ['node', 'a.js'] });
  expect(dependencies[0]).toMatchObject({ cwd: '.', title: 'install dependencies (pnpm install)' });
  expect(inputs).toContain('pnpm-workspace.yaml');
});

const STOCK = { presets: ['@babel/preset-env'] };

test.for([
  ['stock settings', STOCK, undefined, true],
  ["a plugin of the project's own", { plugins: ['./inline.js'] }, undefined, false],
  ['a plugin at a computed path', "plugins: [__dirname + '/plugin']", undefined, false],
  ['a plugin in a workspace, by its short name', { plugins: ['@own/strip'] }, undefined, false],
  ['a plugin in a linked folder', { plugins: ['module:linked/babel'] }, undefined, false],
  ['settings that extend another file', { extends: './base.json' }, undefined, false],
  ['settings that the fix changes', STOCK, { '.babelrc': {} }, false],
  ['TypeScript settings that the fix changes', STOCK, { 'tsconfig.json': { compilerOptions: {} } }, false],
])("jest's transforms are carried to a fix only when sound: %s", async ([, babel, fix, carried]) => {
  const files = {
    'package.json': { workspaces: ['strip'], devDependencies: { jest: '29', linked: 'link:tools' } },
    'strip/package.json': { name: '@own/babel-plugin-strip' },
    'tsconfig.json': {},
    '.babelrc': babel,
  };
  const plan = await planFor(files, { fix });
  expect(plan.compileCaches.some((path) => path.includes('jest'))).toBe(carried);
});

test("defaults are the project's declared versions and its lockfile's", async () => {
  const files = {
    ...LOCKED,
    '.nvmrc': 'v18.13.0\r\n',
    'package.json': { ...manifest, packageManager: 'npm@9.6.7' },
  };
  expect(await nodeEcosystem.defaults(capsuleOf(), treeOf(files))).toEqual({
    runtimes: { node: '18.13.0' },
    tools: { npm: '9.6.7' },
    resolved: { node: installed },
  });
});

test("each install that the capsule records is made, and does not take the other's versions for drift", async () => {
  const files = {
    ...LOCKED,
    'web/package.json': manifest,
    'web/package-lock.json': npmLock(manifest, { ms: '2.1.3' }),
  };
  const packageManagers = ['web', '.'].map((directory) => ({ name: 'npm', ecosystem: 'node', directory }));
  const plan = await planFor(files, { cwd: 'web', packageManagers, installed: { ms: ['2.1.0', '2.1.3'] } });
  expect(plan.dependencies.map(({ id, cwd }) => `${id} ${cwd}`)).toEqual([
    'node-install web',
    'node-install .',
  ]);
});

test("Yarn's links to a mirror are dropped, and the lockfile that it installed is put back after the checkout", async () => {
  const link = encodeURIComponent('https://mirror.example/ms/-/ms-2.1.0.tgz');
  const lock = (suffix) =>
    `__metadata:\n  version: 8\n\n"ms@npm:^2.0.0":\n  version: 2.1.0\n  resolution: "ms@npm:2.1.0${suffix}"\n`;
  const plan = await planFor(
    { 'package.json': manifest, 'yarn.lock': lock(`::__archiveUrl=${link}`) },
    { installed },
  );
  expect(plan.dependencies[0].files['/tmp/twin/repo/yarn.lock']).toBe(lock(''));
  expect(plan.project.map(({ id }) => id)).toEqual(['node-restore-lockfile']);
});
