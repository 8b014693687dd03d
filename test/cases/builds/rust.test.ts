import { beforeAll, describe, expect, test } from 'vitest';
import { configuredRegistries } from '../../../src/ecosystems/registries.js';
import { rustEcosystem } from '../../../src/ecosystems/rust/index.js';
import { caseFile, expectOutcome, expectReplay, stageVariant } from '../../support/builds.js';
import { withCapsule } from '../../support/cases.js';
import { twin } from '../../support/twin.js';

const name = 'rust-ignored-lockfile';
const manifest = caseFile(name, 'Cargo.toml');
const source = caseFile(name, 'src/lib.rs');

const patchedWith = (version) => ({
  'Cargo.toml': `${manifest}\n[patch.crates-io]\nsemver = { path = "vendor/semver" }\n`,
  'vendor/semver/Cargo.toml': `[package]\nname = "semver"\nversion = "${version}"\n`,
  'vendor/semver/src/lib.rs':
    'pub struct Version;\nimpl Version {\n    pub fn parse(_: &str) -> Result<Version, String> { Err("empty".into()) }\n}\n',
});

describe('a lockfile that git ignores', () => {
  let staged: Awaited<ReturnType<typeof stageVariant>>;
  beforeAll(async () => {
    staged = await stageVariant(name, {});
  });

  test('a [patch] releases the pin', () => expectOutcome(staged, patchedWith('1.0.99'), 'fixed'));

  test('a [patch] that cargo does not use fixes nothing', () =>
    expectOutcome(staged, patchedWith('2.0.0'), 'still-failing'));

  test('a [patch] just outside the range leaves the pin in place', async () => {
    const fix = patchedWith('1.0.1');
    fix['Cargo.toml'] = fix['Cargo.toml'].replace('semver = "1"', 'semver = "1.0.10"');
    await expectOutcome(staged, fix, 'still-failing');
  });

  test('a new dependency leaves the pin in place', () =>
    expectOutcome(staged, { 'Cargo.toml': `${manifest}itoa = "1"\n` }, 'still-failing'));

  test('--no-pin takes the latest', () => expectReplay(staged, 'not-reproduced', '--no-pin'));

  test('a capsule without versions installs as of its day', async () => {
    const old = withCapsule(staged, (capsule) =>
      Object.assign(capsule, { resolved: {}, createdAt: '2023-02-01T00:00:00Z' }),
    );
    await expectReplay(old, 'reproduced', '--clock', 'now');
    await expectOutcome(old, 'fix', 'fixed');
  });

  test('a pin that cannot hold is never passed over', async () => {
    const impossible = withCapsule(staged, (capsule) =>
      Object.assign(capsule.resolved.rust, { semver: ['0.9.0'] }),
    );
    const { steps } = await expectReplay(impossible, 'inconclusive');
    expect(steps.at(-1).outputTail).toContain('in place of 0.9.0');
  });
});

describe('a workspace with a committed lockfile, run from a member', () => {
  let staged: Awaited<ReturnType<typeof stageVariant>>;
  const lockWith = (version) => [
    'cargo generate-lockfile',
    `cargo update -p semver --precise ${version}`,
    'cargo fetch',
  ];
  beforeAll(async () => {
    staged = await stageVariant(name, {
      without: ['src'],
      files: {
        '.gitignore': '/target\n',
        'Cargo.toml': '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n',
        'crates/tag/Cargo.toml': `${manifest}prefix = { path = "../prefix" }\n\n[[test]]\nname = "more"\n`,
        'crates/tag/src/lib.rs': source.replace("'v')", 'prefix::LETTER)'),
        'crates/tag/tests/more.rs': '',
        'crates/tag/build.rs': 'fn main() {}\n',
        'crates/prefix/Cargo.toml': '[package]\nname = "prefix"\nversion = "0.1.0"\n',
        'crates/prefix/src/lib.rs': "pub const LETTER: char = 'v';\n",
      },
      setup: lockWith('1.0.16'),
      drift: [],
      cwd: 'crates/tag',
      command: ['cargo', 'test', '--locked'],
    });
  });

  test('compiles only its own crates in an attempt', async () => {
    const { stderr } = await twin(['replay', staged.capsule, '--attempts', '1', '--verbose'], {
      cwd: staged.repo,
    });
    expect(stderr.match(/Compiling \S+/g).sort()).toEqual(['Compiling prefix', 'Compiling release-tag']);
  });

  test('a change in a sibling crate is compiled', () =>
    expectOutcome(
      staged,
      { 'crates/prefix/src/lib.rs': "pub const LETTER: char = 'w';\n" },
      'different-failure',
    ));

  test("the capsule's version outranks the lockfile's", () =>
    expectReplay(
      withCapsule(staged, (capsule) => Object.assign(capsule.resolved.rust, { semver: ['1.0.23'] })),
      'not-reproduced',
    ));
});

test("no program of the baseline's build answers for a changed tree", async () => {
  const rate = (value) => `pub const RATE: u32 = ${value};\n`;
  const lib = `mod rate;
pub fn gross() -> u32 { rate::RATE + include_str!("net.txt").parse::<u32>().unwrap() }
#[test]
fn adds_the_tax() { assert_eq!(gross(), 119); }
`;
  const files = { 'src/lib.rs': lib, 'src/rate.rs': rate(16), 'src/net.txt': '100' };
  const staged = await stageVariant(name, { files, failureContains: 'left: 116' });
  await expectOutcome(staged, { 'src/rate.rs': rate(19) }, 'fixed');
  await expectOutcome(staged, { 'src/rate.rs': rate(17) }, 'different-failure');
  await expectOutcome(staged, { 'src/rate.rs': rate(19), 'src/net.txt': '101' }, 'different-failure');
});

test('lists the releases of a crate', async () => {
  const versions = await rustEcosystem.publishedVersions('semver', await configuredRegistries());
  expect(versions.slice(versions.indexOf('1.0.9')).slice(0, 2)).toEqual(['1.0.9', '1.0.10']);
});
