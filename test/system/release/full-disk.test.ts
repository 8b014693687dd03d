import { randomBytes } from 'node:crypto';
import { rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { captureIn, makeBugRepo, mended, reportOf } from '../../support/bug.js';
import { patchFor, scratch, twin } from '../../support/twin.js';

test('a full disk gives no verdict and no layer, and with room again the next run works', async () => {
  const [cwd, home] = [await makeBugRepo(), scratch()];
  await execa('mount', ['-t', 'tmpfs', '-o', 'size=500m', 'tmpfs', home]);
  onTestFinished(() => execa('umount', ['--lazy', home]));
  const args = ['verify', await captureIn(cwd), '--patch', await patchFor(cwd, { 'day.js': mended })];
  const verify = (...more) => twin([...args, '--attempts', '1', ...more], { cwd, env: { TWIN_HOME: home } });
  // The build hides its own failure, so only twin can tell that its layer is not whole.
  const build = ['--setup', 'head -c 30000000 /dev/zero > ../built 2>/dev/null || true'];
  const needsBuild = ['--before', 'test "$(wc -c < ../built)" = 30000000'];
  expect((await verify()).stdout).toContain('\nFIXED: ');

  const filler = join(home, 'filler');
  for (const room of [0, 40_000, 20_000_000]) {
    const { bavail, bsize } = statfsSync(home);
    await execa('fallocate', ['--length', String(bavail * bsize - room), filler]);
    const { all, exitCode } = await verify(...build, ...needsBuild).then((run) => ({
      ...run,
      all: run.stdout + run.stderr,
    }));
    expect([exitCode, all]).toEqual([
      1,
      expect.stringMatching(/No space left|free space|limit on disk|is full/i),
    ]);
    expect(all).not.toMatch(/STILL FAILING|DIFFERENT FAILURE|FLAKY|a bug in twin/);
    rmSync(filler);
  }
  expect((await verify(...build, ...needsBuild)).stdout).toContain('\nFIXED: ');
});

test('a fix that the disk has no room for is not blamed for it', async () => {
  const [cwd, home] = [await makeBugRepo(), scratch()];
  await execa('mount', ['-t', 'tmpfs', '-o', 'size=500m', 'tmpfs', home]);
  onTestFinished(() => execa('umount', ['--lazy', home]));
  const fix = { 'day.js': mended, 'large.bin': randomBytes(1_000_000) };
  const args = [
    'verify',
    await captureIn(cwd),
    '--attempts',
    '1',
    '--patch',
    await patchFor(await makeBugRepo(), fix),
  ];
  const options = { cwd, env: { TWIN_HOME: home } };
  expect((await reportOf(args, options)).outcome).toBe('fixed');

  const { bavail, bsize } = statfsSync(home);
  await execa('fallocate', ['--length', String(bavail * bsize - 500_000), join(home, 'filler')]);
  const reason = { code: 'disk-full', message: expect.stringContaining('twin cache prune') };
  expect(await reportOf(args, options)).toMatchObject({ outcome: 'inconclusive', reason });
  // Once the clone holds the fix's files, the patch applies and packing them is what fails.
  await patchFor(cwd, fix);
  expect(await reportOf(args, options)).toMatchObject({ outcome: 'inconclusive', reason });
  expect((await twin(['cache', 'prune'], options)).exitCode).toBe(0);
});
