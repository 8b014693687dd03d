import { expect, test } from 'vitest';
import { expectReport, stageFlaky } from '../../support/flaky.js';
import { go, jest, maven, minitest, python, vitest } from './projects.js';

const SHORT = ['--budget', '4'];

test.for([
  ['pytest-randomly', () => python(['pytest'], 'pytest==8.3.4\npytest-randomly==3.16.0\n')],
  [
    'pytest-random-order',
    () => python(['pytest', '--random-order'], 'pytest==8.3.4\npytest-random-order==1.1.1\n'),
  ],
  ['jest', () => jest('--randomize')],
  ['vitest', () => vitest('--sequence.shuffle')],
  ['go test', () => go('-shuffle=on')],
  ['surefire', () => maven('random')],
  ['minitest', minitest],
])('%s: the printed seed repeats the failure, and is named', async ([key, make]) => {
  const project = await make();
  const flaky = await stageFlaky(project);
  expectReport(await flaky.ask('replay'), {
    verdict: 'reproduced',
    trigger: expect.stringMatching(/'s seed -?\d+$/),
  });
  const { minimal } = expectReport(await flaky.ask('bisect'), { verdict: 'found' });
  expect(minimal).toMatchObject([
    { category: 'seed', key },
    ...(key === 'minitest' ? [] : [{ category: 'order' }]),
  ]);
  expectReport(await flaky.verify(project.fix, ...SHORT), { outcome: 'fixed' });
});

test("Python's hash seed is searched for, and a fix must not fit one seed", async () => {
  const tags = (body) => ({ 'tags.py': `import os\n\n\ndef unique(items):\n    return ${body}\n` });
  const check =
    'import unittest\n\nfrom tags import unique\n\n\nclass Tags(unittest.TestCase):\n    def test_order(self):\n        self.assertEqual(unique(["a", "b", "a"]), ["a", "b"])\n';
  const { env, setup } = await python([]);
  const files = { ...tags('list(set(items))'), 'test_tags.py': check, 'requirements.txt': '' };
  const flaky = await stageFlaky({ files, env, setup, command: ['python', '-m', 'unittest'] });
  const trigger = expect.stringMatching(/^Python's hash seed \d+$/);
  expectReport(await flaky.ask('replay', '--attempts', '12'), { verdict: 'reproduced', trigger });
  expectReport(await flaky.ask('bisect'), {
    verdict: 'found',
    minimal: [{ category: 'seed', key: 'python' }],
  });
  expectReport(await flaky.verify(tags('list(dict.fromkeys(items))')), { outcome: 'fixed', trigger });
  expectReport(await flaky.verify(tags('list(set(items))[::-1]')), { outcome: 'flaky', trigger });
});

test('a set in another wrong order each time is one failure', async () => {
  const tags = (body) => ({ 'tags.py': `def unique(items):\n    return ${body}\n` });
  const check =
    'from tags import unique\n\n\ndef test_order():\n    assert unique("abcdefgha") == list("abcdefgh")\n';
  const { env, setup, files } = await python([], 'pytest==8.3.4\n');
  const project = {
    'requirements.txt': files['requirements.txt'],
    ...tags('list(set(items))'),
    'test_tags.py': check,
  };
  const flaky = await stageFlaky({ files: project, env, setup, command: ['pytest'] });
  expectReport(await flaky.ask('replay'), { verdict: 'reproduced' });
  expectReport(await flaky.verify(tags('list(dict.fromkeys(items))')), { outcome: 'fixed' });
  expectReport(await flaky.verify(tags('[*set(items)]')), { outcome: 'still-failing' });
});
