import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaNode } from 'execa';
import { expect, test } from 'vitest';
import { expectVerdictFrom, npm, sourceRepo } from '../../support/install.js';
import { checkout, scratch, twinEnv, writeFiles } from '../../support/twin.js';

const program = `import { compareRuns, openCapsule, type Report, verifyFix } from 'twin-mcp';

export async function judge(cwd: string, path: string, patch: string) {
  const report: Report = await verifyFix(await openCapsule(path, { cwd }), { cwd, fix: { kind: 'patch', patch }, attempts: 1 });
  // @ts-expect-error No such outcome, which the compiler only knows if the types are whole.
  if (report.outcome === 'mended') return [];
  return [report.outcome, compareRuns({ exitCode: 1, output: 'Error: no' }, { exitCode: 1, output: 'Error: no' })];
}
`;

test('a packed twin holds only what it needs, and gives a verdict from a global install', async () => {
  const [repo, prefix] = [await sourceRepo(), scratch()];
  symlinkSync(join(checkout, 'node_modules'), join(repo, 'node_modules'));
  const tarball = (await npm(repo, 'pack')).stdout.split('\n').at(-1);
  await npm(prefix, 'install', '--global', '--prefix', prefix, '--ignore-scripts', join(repo, tarball));
  const installed = join(prefix, 'lib/node_modules/twin-mcp');
  expect(readdirSync(installed).filter((name) => name !== 'README.md')).toEqual([
    'CHANGELOG.md',
    'LICENSE',
    'dist',
    'node_modules',
    'package.json',
    'schemas',
  ]);
  expect(readFileSync(join(installed, 'dist/THIRD-PARTY-LICENSES.txt'), 'utf8')).toMatch(
    /== zod \S+ \(MIT\)\n\nMIT License/,
  );
  await expectVerdictFrom(join(prefix, 'bin/twin'));
});

test('a git URL builds as it installs, and gives a verdict as a command and as a typed library', async () => {
  const project = writeFiles(scratch(), {
    'package.json': '{ "type": "module" }',
    'judge.ts': program,
    'main.js': "import { judge } from './judge.js'; console.log(...(await judge(...process.argv.slice(2))));",
  });
  await npm(project, 'install', `git+file://${await sourceRepo()}`);
  const { cwd, capsule, patch } = await expectVerdictFrom(join(project, 'node_modules/.bin/twin'));
  const nodeTypes = ['--typeRoots', join(checkout, 'node_modules/@types'), '--types', 'node'];
  const compiler = join(checkout, 'node_modules/.bin/tsc');
  await execa(compiler, ['--strict', '--module', 'nodenext', ...nodeTypes, 'judge.ts'], { cwd: project });
  const args = [cwd, capsule, readFileSync(patch, 'utf8')];
  expect((await execaNode('main.js', args, { cwd: project, env: twinEnv })).stdout).toBe(
    'fixed same-failure',
  );
});
