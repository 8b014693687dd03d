import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeRepo, scratch, twin, writeFiles } from '../../support/twin.js';

test('an ordinary .env word, a Latin-1 edit and a hidden folder all replay', async () => {
  const rows = (city) => Buffer.from(`Zürich\n${city}\n`, 'latin1');
  const cwd = await makeRepo({
    '.gitignore': '.env\n',
    'données.csv': rows('Genève'),
    'integration.sh': 'echo "Error: $PWD/$0 read $(cksum < données.csv)"; exit 1\n',
  });
  writeFiles(cwd, { '.env': 'STAGE=integration\n', 'données.csv': rows('Neuchâtel') });
  const capsule = join(scratch(), 'capsule.json');
  await twin(['capture', '-y', '-o', capsule, '--', 'sh', 'integration.sh'], { cwd });
  const { stdout } = await twin(['replay', capsule, '--attempts', '1', '--json'], { cwd });
  expect(JSON.parse(stdout)).toMatchObject({ verdict: 'reproduced' });
});
