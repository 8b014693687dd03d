import { randomUUID } from 'node:crypto';
import { expect, test } from 'vitest';
import { expectReport, stageFlaky } from '../../support/flaky.js';

const unique = () => ({ 'id.txt': randomUUID() });
const REFUSED = expect.stringMatching(/^(?:flaky|still-failing)$/);

test('Go: two goroutines lose updates to one counter', async () => {
  const counter = (add) => ({
    'count.go': `package count

import "sync"

func Count(each int) int {
	var group sync.WaitGroup
	var lock sync.Mutex
	total := 0
	for worker := 0; worker < 2; worker++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for step := 0; step < each; step++ {
				${add}
			}
		}()
	}
	group.Wait()
	lock.Lock()
	return total
}
`,
  });
  const check =
    'package count\n\nimport "testing"\n\nfunc TestCount(t *testing.T) {\n\tif got := Count(500000); got != 1000000 {\n\t\tt.Errorf("got %d, want 1000000", got)\n\t}\n}\n';
  const files = {
    ...unique(),
    'go.mod': 'module example.com/count\n\ngo 1.21\n',
    'count_test.go': check,
    ...counter('total++'),
  };
  const flaky = await stageFlaky({ files, command: ['go', 'test', '-count=1', '.'] });
  expectReport(await flaky.ask('replay'), { verdict: expect.stringMatching(/^(?:flaky|reproduced)$/) });
  const budget = ['--budget', '400'];
  expectReport(await flaky.verify(counter('lock.Lock(); total++; lock.Unlock()'), ...budget), {
    outcome: 'fixed',
  });
  expectReport(await flaky.verify(counter('total += 1'), ...budget), { outcome: REFUSED });
});

test('Node: a fixed wait for a child process is too short on a busy CPU', async () => {
  const report = (wait) => ({
    'report.js': `const { spawn } = require('node:child_process');
const { once } = require('node:events');
const { setTimeout: sleep } = require('node:timers/promises');

exports.report = async () => {
  const work = 'for (let used = 0; used < 200000; ) { const { user, system } = process.cpuUsage(); used = user + system; } console.log("done")';
  const child = spawn(process.execPath, ['-e', work]);
  let said = '';
  child.stdout.on('data', (chunk) => (said += chunk));
  await ${wait};
  return said.trim();
};
`,
  });
  const check =
    "require('./report').report().then((said) => require('node:assert').strictEqual(said, 'done'));\n";
  const files = { ...unique(), ...report('sleep(700)'), 'check.js': check };
  // The reporter's computer is slow just then.
  const env = { NODE_OPTIONS: `--require=${import.meta.dirname}/slow-child.cjs` };
  const flaky = await stageFlaky({ files, env, command: ['node', 'check.js'] });
  expectReport(await flaky.ask('replay'), { trigger: 'a busy CPU' });
  expectReport(await flaky.ask('bisect'), {
    verdict: 'found',
    minimal: [{ category: 'system', key: 'load' }],
  });
  expectReport(await flaky.verify(report("once(child, 'close')")), {
    outcome: 'fixed',
    trigger: 'a busy CPU',
  });
  expectReport(await flaky.verify(report('sleep(701)')), { outcome: REFUSED });
});
