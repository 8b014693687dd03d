import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { captureIn, reportOf } from '../../../support/bug.js';
import { fakeSecret, pythonIndex, wheelOf } from '../../../support/private-registries.js';
import { pythonToolchains } from '../../../support/python.js';
import { scratch, writeFiles } from '../../../support/twin.js';

const json = (value) => JSON.stringify(value, null, 1);
const weeks = (days) => `def days_in(weeks):\n    return weeks * ${days}\n`;
const NAME = 'twin_test_weeks';

test('a fixed Python library replaces one from a private index', async () => {
  const login = `tester:${fakeSecret()}`;
  const published = wheelOf(NAME, '1.0', weeks(6));
  const index = await pythonIndex([published], login);
  const files = writeFiles(scratch(), { [published.fileName]: published.content });
  const reporter = writeFiles(scratch(), {
    '.gitignore': '.venv\n',
    'requirements.txt': `${NAME}==1.0\n`,
    'repro.py': `from ${NAME} import days_in\nassert days_in(2) == 14, days_in(2)\n`,
  });
  const tools = await pythonToolchains({ python: '3.12.15', uv: '0.9.9' });
  const install = `uv venv -q -p python && uv pip install -q --offline ${join(files, published.fileName)}`;
  await execa('sh', ['-c', install], { cwd: reporter, env: tools });
  const capsule = await captureIn(reporter, {
    argv: ['.venv/bin/python', 'repro.py'],
    options: ['--bundle'],
  });

  const env = { PIP_EXTRA_INDEX_URL: index.replace('://', `://${login}@`) };
  const verifyWith = (path, ...more) =>
    reportOf(['verify', capsule, '--attempts', '1', '--package', `Twin-Test-Weeks=${path}`, ...more], {
      cwd: scratch(),
      env,
    });

  const library = writeFiles(scratch(), {
    'pyproject.toml': `[build-system]\nrequires = ["flit_core==3.12.0"]\nbuild-backend = "flit_core.buildapi"
[project]\nname = "${NAME}"\nversion = "1.1"\ndescription = "Weeks"\n`,
    [`${NAME}.py`]: weeks(7),
  });
  const fixed = await verifyWith(library, '--registry-auth');
  expect(fixed.outcome, json(fixed)).toBe('fixed');
  expect(json(fixed)).not.toContain(login.split(':')[1]);

  const unchanged = wheelOf(NAME, '1.0', `${weeks(6)}# Looked at.\n`);
  const wheel = join(scratch(), unchanged.fileName);
  writeFileSync(wheel, unchanged.content);
  const wrong = await verifyWith(wheel, '--registry-auth');
  expect(wrong.outcome, json(wrong)).toBe('still-failing');

  writeFileSync(wheel, wheelOf(NAME, '1.0', `import sys\nsys.exit(0)\n${weeks(6)}`).content);
  const hollow = await verifyWith(wheel, '--registry-auth');
  expect(hollow.reason?.code, json(hollow)).toBe('exit-overridden');

  const without = await verifyWith(library);
  expect(without.reason?.message, json(without)).toContain('Pass --registry-auth');
});
