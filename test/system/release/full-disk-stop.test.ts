import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { captureIn, reportOf } from '../../support/bug.js';
import { processesWith } from '../../support/machines.js';
import { makeRepo, scratch, twin } from '../../support/twin.js';

/** A machine with an edit that is not saved yet, in a home whose `folder` is a disk that has just filled up. */
async function editedOnFullDisk(folder: string) {
  const [cwd, home] = [await makeRepo({ 'check.sh': 'echo "Error: wrong"; exit 1\n' }), scratch()];
  const disk = join(home, folder);
  await execa('mount', ['--mkdir', '-t', 'tmpfs', '-o', 'size=200m', 'tmpfs', disk]);
  const options = { cwd, env: { TWIN_HOME: home }, stdin: 'ignore' };
  const cli = (...args: string[]) => twin(args, options);
  onTestFinished(async () => {
    await cli('stop', '--force');
    await execa('umount', ['--lazy', disk]);
  });
  const capsule = await captureIn(cwd, { argv: ['sh', 'check.sh'] });
  const { machineId: id, runId } = await reportOf(['replay', capsule, '--keep', '--attempts=1'], options);
  // Paused, the keeper cannot save the edit before the disk is full.
  const keeper = Number(processesWith(`twin-keeper ${id}`)[0]);
  process.kill(keeper, 'SIGSTOP');
  expect(await cli('exec', '--', 'sh', '-c', 'echo precious > new')).toMatchObject({ exitCode: 0 });
  const filler = join(disk, 'filler');
  await execa('cp', ['/dev/zero', filler], { reject: false });
  process.kill(keeper, 'SIGCONT');
  const saved = (): string => readFileSync(join(home, 'runs', runId, `edits-${id}.patch`), 'utf8');
  return { id, cli, filler, saved };
}

test('with no room for the patch, a stop fails and the machine runs on', async () => {
  const { id, cli, filler, saved } = await editedOnFullDisk('.');
  expect(await cli('stop')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/was not stopped.*no space left/is),
  });
  expect((await cli('list')).stdout).toContain(id);
  rmSync(filler);
  expect(await cli('stop')).toMatchObject({ exitCode: 0 });
  expect(saved()).toContain('+precious');
});

test('a forced stop needs no room', async () => {
  const { id, cli } = await editedOnFullDisk('.');
  expect(await cli('stop', '--force')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^Stopped 1 machines.*could not be saved/s),
  });
  expect(processesWith(id)).toEqual([]);
});

test("the edits are saved when only the machine's disk is full", async () => {
  const { cli, saved } = await editedOnFullDisk('cache');
  expect(await cli('stop')).toMatchObject({ exitCode: 0, stderr: '' });
  expect(saved()).toContain('+precious');
});
