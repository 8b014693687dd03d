import { expect, test } from 'vitest';
import { expectReport, stageFlaky } from '../../support/flaky.js';
import { go, jest, maven, mocha, python, vitest } from './projects.js';

test.for([
  ['pytest', () => python(['pytest', '-q'], 'pytest==8.3.4\n'), 'test_till.py::Till::test_tax'],
  ['unittest', () => python(['python', '-m', 'unittest', 'discover']), 'test_till::Till::test_tax'],
  ['jest', jest, 'till.test.js::till::tax'],
  ['vitest', vitest, 'till.test.mjs::till::tax'],
  ['mocha', mocha, 'till > tax'],
  ['go test', go, 'example.com/till::TestTax'],
  ['Surefire', () => maven('alphabetical'), 'TaxTest > works'],
])('%s: bisect names the polluter, and its command fails by hand', async ([, project, key]) => {
  const flaky = await stageFlaky(await project());
  const report = expectReport(await flaky.ask('bisect'), {
    verdict: 'found',
    minimal: [{ category: 'order', key: expect.stringContaining(key) }],
  });
  const { exitCode, all } = await flaky.runOnHost(report.failingCommand);
  expect([exitCode, all]).toEqual([1, expect.stringMatching(/\b15\b/)]);
});

test('a module that spoils a test as it is imported is found, though its tests run later', async () => {
  const project = await python(['pytest'], 'pytest==8.3.4\n');
  const files = {
    ...project.files,
    'test_till.py': 'import till\n\n\ndef test_total():\n    assert till.total(5) == 5\n',
    'test_zones.py': 'import till\n\ntill.state["rate"] = 10\n\n\ndef test_zone():\n    pass\n',
  };
  const flaky = await stageFlaky({ ...project, files });
  expectReport(await flaky.ask('bisect'), {
    minimal: [{ category: 'order', key: 'test_zones.py::test_zone' }],
  });
});
