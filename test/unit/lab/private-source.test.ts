import { afterAll, beforeAll, expect, test } from 'vitest';
import { ecosystems } from '../../../src/ecosystems/index.js';
import { recipeFor } from '../../../src/lab/environment/recipe.js';
import { networkPolicy } from '../../../src/lab/network-policy.js';
import { applyPatch, EMPTY_TREE, writeEmbedded } from '../../../src/source/edit-tree.js';
import { ObjectStore } from '../../../src/source/object-store.js';
import type { Snapshot } from '../../../src/source/snapshot.js';
import { Tree } from '../../../src/source/tree.js';
import { publicRegistries as registries } from '../../support/registries.js';
import { scratch } from '../../support/twin.js';

let store: ObjectStore;
beforeAll(async () => {
  store = await ObjectStore.create(scratch());
});
afterAll(() => store.remove());

type Files = Record<string, string | object>;

async function treeOf(files: Files, on?: Tree): Promise<Tree> {
  const embedded = Object.entries(files).map(([path, value]) => ({
    path,
    encoding: 'utf8' as const,
    content: typeof value === 'string' ? value : `${JSON.stringify(value)}\n`,
  }));
  return writeEmbedded(on ?? (await Tree.open(store, EMPTY_TREE)), embedded);
}

function snapshotOf(tree: Tree, anonymous = false): Snapshot {
  const parent = { clone: null, url: null, asItStands: false };
  return { commit: '0'.repeat(40), linked: tree, tree, anonymous, parent, notes: [] };
}

/** For each step that installs, whether its machine reaches public addresses. */
async function installs(command: string, captured: Snapshot, snapshot = captured) {
  const capsule = {
    createdAt: '2024-05-10T08:00:00Z',
    os: { platform: 'linux', arch: 'x64' },
    command: { argv: command.split(' '), cwd: '.' },
    ...{ runtimes: { node: '20.20.2' }, tools: {}, packageManagers: [], resolved: {} },
  };
  const input = { capsule, files: snapshot.tree, capturedFiles: captured.tree, registries };
  const plans = await Promise.all(
    ecosystems.map(({ plan }) => plan?.({ ...input, pin: true, arch: 'x64' }) ?? null),
  );
  const [open, closed] = [true, false].map((isOpen) => networkPolicy({ options: {}, registries }, isOpen));
  const { dependencies } = recipeFor({
    ...{ plans: plans.filter((plan) => plan !== null), snapshot, captured, anchor: captured, crlf: false },
    installNetworks: { open, closed },
    networkFor: () => closed,
  });
  return dependencies.filter(({ steps }) => !steps[0]?.beforeInputs);
}

/** The file that closed the network, or `open`. */
async function networkOf(...args: Parameters<typeof installs>): Promise<string> {
  const stages = await installs(...args);
  const answers = new Set(
    stages.map((stage) => (stage.network.publicAddresses ? 'open' : stage.privateFile)),
  );
  return [...answers].join(', then ');
}

const source = { 'src/secret.js': 'const plan = "ours";\n' };
const npm = { ...source, 'package.json': { dependencies: { ms: '2' } } };
const linked = {
  ...source,
  'package.json': { dependencies: { lib: 'file:lib' } },
  'lib/package.json': { name: 'lib' },
  'lib/index.js': 'exports.ours = 1;\n',
};
const workspace = (shebang: string): Files => ({
  'package.json': { workspaces: ['cli'] },
  'cli/package.json': { name: 'cli', bin: 'main.js' },
  'cli/main.js': `${shebang}\nrun();\n`,
});
const gradle = { ...source, 'build.gradle.kts': '', 'settings.gradle.kts': '' };

test.each<[string, string, Files]>([
  ['npm', 'npm test', { ...npm, '.npmrc': 'fund=false\n', 'package-lock.json': { lockfileVersion: 3 } }],
  ['a workspace with a program', 'npm test', workspace('#!/usr/bin/env -S node --no-warnings')],
  ['pnpm', 'pnpm test', { ...npm, 'pnpm-workspace.yaml': '{}', '.pnpmfile.cjs': '' }],
  [
    "a project's own Yarn",
    'yarn test',
    { ...npm, '.yarnrc.yml': 'yarnPath: .yarn/releases/yarn-4.5.0.cjs', '.yarn/releases/yarn-4.5.0.cjs': '' },
  ],
  [
    'pip',
    'pytest',
    { ...source, 'requirements.txt': '-r requirements/base.in', 'requirements/base.in': 'six' },
  ],
  ['uv', 'uv run pytest', { ...source, 'pyproject.toml': '[project]\nname = "a"', 'uv.lock': '' }],
  ['Go', 'go test', { ...source, 'go.mod': 'module a\n', 'go.sum': '' }],
  [
    'cargo',
    'cargo test',
    { 'Cargo.toml': '[package]\nname = "a"', '.cargo/config.toml': '', 'src/lib.rs': '//', 'build.rs': '//' },
  ],
  ['Maven', 'mvn test', { ...source, 'pom.xml': '', 'parent-pom.xml': '', '.mvn/maven.config': '' }],
  [
    'Gradle',
    './gradlew test',
    { ...gradle, gradlew: '', 'gradle/libs.versions.toml': '', 'gradle/wrapper/gradle-wrapper.jar': '' },
  ],
])('%s installs from the manifests of a private project with public addresses', async (_, command, files) => {
  expect(await networkOf(command, snapshotOf(await treeOf(files)))).toBe('open');
});

test.each<[string, string, Files]>([
  ['lib/index.js', 'npm test', linked],
  ['src/secret.js', 'npm test', { ...npm, '.npmrc': 'cafile=.\n' }],
  ['src/secret.js', 'pnpm test', { ...npm, '.npmrc': 'pnpmfile=src/secret.js\n' }],
  ['lib.tgz', 'npm test', { 'package.json': { dependencies: { lib: 'file:lib.tgz' } }, 'lib.tgz': 'ours' }],
  [
    'patches/ms.patch',
    'pnpm test',
    {
      'package.json': { pnpm: { patchedDependencies: { ms: 'patches/ms.patch' } } },
      'patches/ms.patch': '-',
    },
  ],
  ['.yarn/cache/ours.zip', 'yarn test', { ...npm, '.yarn/cache/ours.zip': 'ours' }],
  ['cli/main.js', 'npm test', workspace('#!/usr/bin/env -S KEY=ours node')],
  [
    'wheels/a-1-py3-none-any.whl',
    'pytest',
    { 'requirements.txt': '-f wheels\na', 'wheels/a-1-py3-none-any.whl': 'ours' },
  ],
  ['deploy/key.txt', 'pytest', { 'requirements.txt': '-r deploy/key.txt', 'deploy/key.txt': 'ours' }],
  ['.mvn/signing.key', 'mvn test', { 'pom.xml': '', '.mvn/signing.key': 'ours' }],
  ['buildSrc/src/Ours.kt', 'gradle test', { ...gradle, 'buildSrc/src/Ours.kt': '' }],
  ['gradle/release.jks', 'gradle test', { ...gradle, 'gradle/release.jks': 'ours' }],
])('%s keeps the install for `%s` to the registries, unless it is public', async (path, command, files) => {
  const tree = await treeOf(files);
  expect(await networkOf(command, snapshotOf(tree))).toBe(path);
  expect(await networkOf(command, snapshotOf(tree, true))).toBe('open');
});

test("another language's install stays closed on top of private source", async () => {
  const files = { ...linked, 'go.mod': 'module a\n', Makefile: 'test:\n\tnpm test\n\tgo test\n' };
  const stages = await installs('make test', snapshotOf(await treeOf(files)));
  const reaches = Object.fromEntries(stages.map(({ id, network }) => [id, network.publicAddresses]));
  expect(reaches).toMatchObject({ 'node-install': false, 'go-modules': false });
});

test('a patch to a public project closes the install only if that is sent its source', async () => {
  const published = snapshotOf(await treeOf(linked), true);
  const patched = async (files: Files) =>
    networkOf('npm test', published, snapshotOf(await treeOf(files, published.tree)));
  expect(await patched({ 'src/secret.js': 'mended' })).toBe('open');
  expect(await patched({ 'lib/package.json': { name: 'lib', version: '2.0.0' } })).toBe('open');
  expect(await patched({ 'lib/index.js': 'mended' })).toBe('lib/index.js');
});

const moved = (how: string, from: string, to: string): string =>
  `diff --git a/${from} b/${to}\n${how} from ${from}\n${how} to ${to}\n`;
const appendedTo = (from: string, to: string): string =>
  `--- a/${from}\n+++ b/${to}\n@@ -9,0 +10 @@\n+# end\n`;

test.each<[string, string[], string]>([
  ['a copy', [moved('copy', 'src/secret.js', '.yarnrc')], '.yarnrc'],
  [
    'an edited rename',
    [moved('rename', 'src/secret.js', '.yarnrc') + appendedTo('src/secret.js', '.yarnrc')],
    '.yarnrc',
  ],
  [
    'a copy that a second patch edits',
    [moved('copy', 'src/secret.js', '.yarnrc'), appendedTo('.yarnrc', '.yarnrc')],
    '.yarnrc',
  ],
  ['a lockfile that is a copy', [moved('copy', 'src/secret.js', 'package-lock.json')], 'package-lock.json'],
  ['an edit', [appendedTo('.npmrc', '.npmrc')], 'open'],
  ['a rename of other settings', [moved('rename', '.npmrc', '.yarnrc')], 'open'],
])("source under a manifest's name is still source: %s", async (_, patches, expected) => {
  let tree = await treeOf({ ...npm, '.npmrc': 'fund=false\n' });
  for (const patch of patches) tree = await applyPatch(tree, patch);
  expect(await networkOf('npm test', snapshotOf(tree))).toBe(expected);
});
