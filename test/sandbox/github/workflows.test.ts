import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { cachedFolder } from '../../../src/support/cached-folder.js';
import { createPrefix } from '../../../src/support/conda/client.js';
import { checkout, scratch, sharedHome } from '../../support/twin.js';

const read = (path) => readFileSync(join(checkout, path), 'utf8');
const action = parse(read('action.yml'));
let bin = '';

beforeAll(async () => {
  vi.stubEnv('TWIN_HOME', sharedHome);
  const { path } = await cachedFolder('test-actionlint', (folder) => {
    const install = { specs: ['actionlint', 'shellcheck'], dependencies: true, scratch: scratch() };
    return createPrefix({ ...install, prefix: join(folder, 'env') }, { system: { arch: process.arch } });
  });
  bin = join(path, 'env/bin');
});

/** Lints the repository's workflows, or the given one as if it were among them. */
async function lint(input) {
  const source = input ? ['-stdin-filename', '.github/workflows/ci.yml', '-'] : [];
  const args = ['-shellcheck', join(bin, 'shellcheck'), ...source];
  const { all, exitCode } = await execa(join(bin, 'actionlint'), args, {
    cwd: checkout,
    input,
    all: true,
    reject: false,
  });
  return exitCode === 0 ? 'clean' : all;
}

test("the repository's workflows pass actionlint", async () => {
  expect(await lint()).toBe('clean');
});

test("the manual's workflow fits the action's inputs", async () => {
  const workflow = /```yaml\n([^`]+)```/.exec(read('docs/github.md'))[1].replace(/<owner>\/twin@\S+/, './');
  expect(await lint(workflow)).toBe('clean');
  expect(await lint(workflow.replace('attempts:', 'tries:'))).toContain('input "tries" is not defined');
});

test("the action's steps pass as a workflow's, and no expression stands in shell text", async () => {
  const inputs = Object.fromEntries(Object.keys(action.inputs).map((name) => [name, { type: 'string' }]));
  const { steps } = action.runs;
  const workflow = {
    on: { workflow_call: { inputs } },
    jobs: { action: { 'runs-on': 'ubuntu-24.04', steps } },
  };
  expect(await lint(stringify(workflow))).toBe('clean');
  expect(steps.filter(({ run }) => run.includes('${{'))).toEqual([]);
});
