import { describe, expect, test } from 'vitest';
import { rustEcosystem } from '../../../src/ecosystems/rust/index.js';
import { CRATES_IO } from '../../../src/ecosystems/rust/lockfile.js';
import { capsuleOf, filesOf, planOf, scriptsOf } from './project.js';

const manifest = (dependencies = '') => `[package]\nname = "app"\n[dependencies]\n${dependencies}`;
const lock = (...crates) =>
  crates
    .map(
      ([name, version, source = CRATES_IO]) =>
        `[[package]]\nname = "${name}"\nversion = "${version}"\nsource = "${source}"\n`,
    )
    .join('\n');
const commit = 'a'.repeat(40);

async function requestOf(rust, tree, options) {
  const capsule = capsuleOf('cargo test', { resolved: { rust } });
  const { dependencies } = await planOf(
    rustEcosystem,
    capsule,
    { 'Cargo.toml': manifest(), ...tree },
    options,
  );
  const files = dependencies.flatMap((step) => Object.entries(step.files ?? {}));
  return JSON.parse(files.find(([path]) => path.endsWith('.json'))?.[1] ?? 'null');
}

test("a member's defaults are its workspace's, and no git address is kept", async () => {
  const files = filesOf({
    'Cargo.toml': '[workspace]\nmembers = ["app"]',
    'rust-toolchain.toml': '[toolchain]\nchannel = "1.81"',
    'app/Cargo.toml': manifest(),
    'Cargo.lock': lock(
      ['a', '0.7.1'],
      ['a', '0.8.0'],
      ['b', '1.0.0', `git+https://user@example.com/b#${commit}`],
    ).replaceAll('\n', '\r\n'),
  });
  expect(await rustEcosystem.defaults(capsuleOf('cargo test', { cwd: 'app' }), files)).toEqual({
    runtimes: { rustc: '1.81' },
    tools: {},
    resolved: { rust: { a: ['0.7.1', '0.8.0'], b: [`git:${commit}`] } },
  });
});

test('a new test file or other arguments to the tests cost no install', async () => {
  const tree = { 'Cargo.toml': manifest(), 'Cargo.lock': '', 'src/lib.rs': '' };
  const first = await planOf(rustEcosystem, capsuleOf('cargo test -F json'), tree);
  const second = await planOf(rustEcosystem, capsuleOf('cargo test -F json name -- -p x'), tree, {
    fix: { 'tests/new.rs': '' },
  });
  expect({ ...second, project: [] }).toEqual({ ...first, project: [] });
  expect(scriptsOf(first.dependencies)).toContain('cargo build --tests -F json ');
});

describe('the pin rule', () => {
  const locked = { 'Cargo.lock': lock(['a', '1.0.0'], ['b', '1.0.0']) };
  const relocked = { fix: { 'Cargo.lock': lock(['a', '1.2.0'], ['b', '1.2.0']) } };

  test('needs no pin where the lockfile agrees, or the fix locks other versions', async () => {
    expect(await requestOf({ a: ['1.0.0'], b: ['1.0.0'] }, locked)).toBeNull();
    expect(await requestOf({ a: ['1.0.0'], b: ['1.0.0'] }, locked, relocked)).toBeNull();
  });

  test('a version that was never the locked one stays when the fix locks another', async () => {
    expect(await requestOf({ a: ['1.1.0'], b: ['1.0.0'] }, locked, relocked)).toMatchObject({
      crates: { a: ['1.1.0'], b: ['1.2.0'] },
      strict: false,
    });
  });

  test('without a fix, every pin must hold', async () => {
    expect(await requestOf({ a: ['1.1.0'] }, {})).toEqual({
      crates: { a: ['1.1.0'] },
      strict: true,
      patched: [],
      before: null,
    });
  });

  test('a commit is released only by a change to its source', async () => {
    const tree = { 'Cargo.toml': manifest('a = { git = "https://example.com/a" }') };
    const cratesAfter = async (line) =>
      (await requestOf({ a: [`git:${commit}`] }, tree, { fix: { 'Cargo.toml': manifest(line) } })).crates;
    expect(await cratesAfter('a = { git = "https://example.com/a", optional = true }')).toHaveProperty('a');
    expect(await cratesAfter('a = { git = "https://example.com/a", tag = "v2" }')).toEqual({});
  });

  test("with neither versions nor a lockfile, crates are taken as of the capsule's day", async () => {
    expect(await requestOf(undefined, {})).toMatchObject({ before: '2024-05-10' });
  });

  test('refuses a version that is none', async () => {
    await expect(requestOf({ a: ['1.0.0"\nsource = "x'] }, {})).rejects.toThrow('which is no crate');
  });
});
