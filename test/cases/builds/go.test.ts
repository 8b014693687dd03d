import { expect, test } from 'vitest';
import { goEcosystem } from '../../../src/ecosystems/go/index.js';
import { configuredRegistries } from '../../../src/ecosystems/registries.js';
import { caseFile, expectOutcome, expectReplay, stageVariant } from '../../support/builds.js';
import { reportOn, withCapsule } from '../../support/cases.js';
import { patchFor } from '../../support/twin.js';

const name = 'go-humanize-zeros';
const library = 'github.com/dustin/go-humanize';
const goMod = caseFile(name, 'go.mod');
const source = caseFile(name, 'dosage.go');
const repaired = source.replace('humanize.FtoaWithDigits(milligrams, 0)', 'humanize.Ftoa(milligrams)');
const withLater = (staged) =>
  withCapsule(staged, (capsule) => Object.assign(capsule.resolved.go, { [library]: 'v1.0.1' }));

test("the capsule's version outranks go.mod's, unless --no-pin", async () => {
  const staged = withLater(await stageVariant(name, {}));
  await expectReplay(staged, 'not-reproduced');
  await expectReplay(staged, 'reproduced', '--no-pin');
});

test('a workspace, and a replacement by a folder', async () => {
  const staged = await stageVariant(name, {
    files: {
      'go.work': 'go 1.21\n\nuse (\n\t.\n\t./tools\n)\n',
      'tools/go.mod': 'module tools\n\ngo 1.21\n',
    },
  });
  await expectReplay(withLater(staged), 'not-reproduced');
  const fix = {
    'go.mod': `${goMod}\nreplace ${library} => ./forks/humanize\n`,
    'forks/humanize/go.mod': `module ${library}\n`,
    'forks/humanize/ftoa.go':
      'package humanize\n\nimport "strconv"\n\nfunc FtoaWithDigits(n float64, digits int) string {\n\treturn strconv.FormatFloat(n, \'f\', digits, 64)\n}\n',
  };
  await expectOutcome(staged, fix, 'fixed');
});

test('a vendor folder, pinned or not', async () => {
  const staged = await stageVariant(name, { setup: ['go mod vendor'] });
  const { steps } = await expectOutcome(staged, { 'dosage.go': repaired }, 'fixed');
  expect(steps.map(({ id }) => id)).not.toContain('go-modules');
  await expectReplay(withLater(staged), 'not-reproduced');
});

test('a go.sum that git ignores, under make', async () => {
  const files = { '.gitignore': 'go.sum\n', Makefile: 'test:\n\t@go test ./...\n' };
  await expectReplay(await stageVariant(name, { files, command: ['make', 'test'] }), 'reproduced');
});

test('a test that passed in the baseline runs again after a fix', async () => {
  // Go's own cache does not know what a child process reads.
  const files = {
    'limit.txt': 'ok',
    'limit/limit_test.go':
      'package limit\n\nimport (\n\t"os/exec"\n\t"testing"\n)\n\nfunc TestLimit(t *testing.T) {\n\tif exec.Command("grep", "ok", "../limit.txt").Run() != nil {\n\t\tt.Error("no limit")\n\t}\n}\n',
  };
  await expectOutcome(
    await stageVariant(name, { files }),
    { 'dosage.go': repaired, 'limit.txt': '' },
    'different-failure',
  );
});

test('one attempt names its tests only where that leaves the failure as it is', async () => {
  const verify = async (staged, fix) =>
    reportOn(staged, 'verify', '--attempts', '1', '--patch', await patchFor(staged.repo, fix));
  const quiet =
    'package dosage\n\nimport "testing"\n\nfunc TestQuiet(t *testing.T) {\n\tif !testing.Verbose() {\n\t\tt.Error("too quiet")\n\t}\n}\n';
  const plain = await verify(await stageVariant(name, {}), { 'dosage.go': repaired });
  expect([plain.outcome, plain.evidence[1].summary]).toEqual(['fixed', expect.stringContaining('by name')]);
  const fussy = await stageVariant(name, { files: { 'quiet_test.go': quiet } });
  expect((await verify(fussy, { 'dosage.go': repaired })).outcome).not.toBe('fixed');
});

test('cgo', async () => {
  const files = {
    'native.go': 'package dosage\n\n// int two() { return 2; }\nimport "C"\n\nvar Two = int(C.two())\n',
  };
  await expectReplay(await stageVariant(name, { files }), 'reproduced');
});

test('lists the releases of a module', async () => {
  const versions = await goEcosystem.publishedVersions(
    'github.com/BurntSushi/toml',
    await configuredRegistries(),
  );
  expect(versions.indexOf('v1.3.2')).toBeGreaterThan(versions.indexOf('v0.3.1'));
  expect(versions).toContain('v0.3.1');
});
