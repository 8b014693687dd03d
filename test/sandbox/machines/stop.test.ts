import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterEach, beforeAll, expect, test } from 'vitest';
import { reportOf } from '../../support/bug.js';
import { eventually, processesWith } from '../../support/machines.js';
import { call, stdioClient } from '../../support/mcp.js';
import { AS_ORDINARY, captureAfter } from '../../support/situations.js';
import { git, makeRepo, scratch, twin } from '../../support/twin.js';

// A home of its own, since `twin stop` stops every machine in it.
const home = scratch();
const env = { TWIN_HOME: home };
const cli = (...args: string[]) => twin(args, { env, stdin: 'ignore' });
let repo: string;
let capsule: string;

beforeAll(async () => {
  repo = await makeRepo({
    'check.sh': 'echo "Error: wrong total"; exit 1\n',
    notes: 'a\n',
    'target/kept.txt': 'source\n',
    'lib/code': 'b\n',
  });
  // On the machine of a reporter who was root, every file can be read.
  ({ capsule } = await captureAfter(repo, '', ['sh', 'check.sh'], { as: AS_ORDINARY }));
});
afterEach(() => cli('stop', '--force'));

async function keep(variables = {}) {
  const args = ['replay', capsule, '--keep', '--attempts', '1'];
  const { machineId: id, runId } = await reportOf(args, { cwd: repo, env: { ...env, ...variables } });
  const patch = join(home, 'runs', runId, `edits-${id}.patch`);
  const edit = async (script: string): Promise<void> => {
    const { exitCode, stderr } = await cli('exec', id, '--', 'sh', '-ec', script);
    expect(exitCode, stderr).toBe(0);
  };
  const saved = (): string => (existsSync(patch) ? readFileSync(patch, 'utf8') : '');
  return { id, patch, edit, saved };
}

/** What the patch does to a fresh clone, as `git status` lists it. */
async function changesOf(patch: string): Promise<string[]> {
  const clone = join(scratch(), 'clone');
  await git(repo, 'clone', '-q', repo, clone);
  await git(clone, 'apply', patch);
  return (await git(clone, '-c', 'core.quotePath=false', 'status', '--short', '-uall')).split('\n');
}

test('what cannot be read keeps the machine running, and all else is saved', async () => {
  const { id, patch, edit } = await keep();
  await edit(`echo edited >> notes; echo new > small
    (umask 777; echo x > 'locked é'); mkdir -m 300 closed; echo x > closed/inside`);
  const refused = await cli('stop');
  expect(refused).toMatchObject({ exitCode: 1, stdout: '' });
  expect(refused.stderr).toMatch(new RegExp(`^Machine ${id} was not stopped.*--force ${id}`, 's'));
  for (const text of ['"locked é" cannot be read', '"closed" cannot be read', patch])
    expect(refused.stderr).toContain(text);
  expect(await changesOf(patch)).toEqual([' M notes', '?? small']);

  await edit("chmod 700 'locked é' closed");
  expect(await cli('stop')).toMatchObject({ exitCode: 0, stderr: '' });
  expect(await changesOf(patch)).toEqual([' M notes', '?? closed/inside', '?? "locked é"', '?? small']);
});

test('a forced stop keeps the last version that could be read, and deletes nothing', async () => {
  const { id, patch, edit, saved } = await keep();
  await edit('echo earlier | tee -a notes lib/code > lib/new');
  await eventually(saved).toContain('lib/new');
  await edit('echo later > small; chmod 000 notes lib');
  const client = await stdioClient({ env });
  expect(await call(client, 'stop_machines', { machine: id })).toMatchObject({
    isError: true,
    text: expect.stringMatching(/was not stopped.*force: true/s),
  });
  expect(await call(client, 'verify_fix', { machine: id })).toMatchObject({
    isError: true,
    text: expect.stringContaining('"notes" cannot be read'),
  });
  const forced = await call(client, 'stop_machines', { machine: id, force: true });
  expect(forced.data.stopped).toEqual([id]);
  expect(forced.text).toContain('could not be saved');
  expect(await changesOf(patch)).toEqual([' M lib/code', ' M notes', '?? lib/new', '?? small']);
});

test('a huge new file leaves the small ones in the patch', async () => {
  const { patch, edit } = await keep();
  await edit('truncate -s 3G a-dump; echo new > small; echo edited >> notes');
  expect(await cli('stop')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('"a-dump" would take the patch over 64 MB'),
  });
  expect(await changesOf(patch)).toEqual([' M notes', '?? small']);
  await edit('echo a-dump > .gitignore');
  expect(await cli('stop')).toMatchObject({ exitCode: 0 });
});

test("the patch has new files in a tracked target/ and in a nested repository, and no editor's files", async () => {
  const { patch, edit } = await keep();
  await edit(`echo x | tee target/new.txt .notes.swp lib/.code.swo 'notes~' '#notes#'; ln -s user@host .#notes
    mkdir __pycache__; echo x > __pycache__/a.pyc; git init -q empty; git init -q nested; echo x > nested/file`);
  expect(await cli('stop')).toMatchObject({ exitCode: 0 });
  expect(await changesOf(patch)).toEqual(['?? nested/file', '?? target/new.txt']);
});

test('a patch that cannot be written keeps the machine running', async () => {
  const { id, patch, edit, saved } = await keep();
  mkdirSync(join(patch, 'in the way'), { recursive: true });
  await edit('echo edited >> notes');
  const refused = await cli('stop', id);
  expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('could not be saved') });
  rmSync(patch, { recursive: true });
  expect(await cli('stop', id)).toMatchObject({ exitCode: 0 });
  expect(saved()).toContain('+edited');
});

test('an idle machine stops all the same, and twin says what is missing', async () => {
  const { id, patch, edit } = await keep({ TWIN_IDLE_SECONDS: '8' });
  await edit('echo edited >> notes; (umask 777; echo x > locked)');
  await eventually(() => existsSync(join(home, 'machines', id))).toBe(false);
  expect(await cli('list')).toMatchObject({
    stdout: 'No twin machines running.',
    stderr: `Machine ${id} stopped when idle. Some edits of ${id} could not be saved: "locked" cannot be read. The edits of ${id} are saved in ${patch}`,
  });
  expect(await changesOf(patch)).toEqual([' M notes']);
});

test('after the cache is deleted, a machine is still listed and stopped, with its saved edits', async () => {
  const { id, patch, edit, saved } = await keep();
  await edit('echo edited >> notes; echo new > small');
  await eventually(saved).toContain('+new');
  // An overlay's work folder is closed to its own user.
  await execa('chmod', ['-R', 'u+rwX', join(home, 'cache')]);
  rmSync(join(home, 'cache'), { recursive: true });
  expect((await cli('list')).stdout).toMatch(new RegExp(`\n${id} .* kept$`));
  expect((await cli('exec', id, '--', 'true')).stderr).toContain("were deleted with twin's cache");
  expect((await cli('stop')).stdout).toMatch(
    new RegExp(`^Stopped 1 machines\n  ${id}\n.*saved in ${patch}$`),
  );
  expect(processesWith(id)).toEqual([]);
  expect(await changesOf(patch)).toEqual([' M notes', '?? small']);
  expect((await cli('list')).stdout).toBe('No twin machines running.');
});
