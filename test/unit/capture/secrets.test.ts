import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mapPaths } from '../../../src/factors/reporter-paths.js';
import { git, scratch, writeFiles } from '../../support/twin.js';
import { captureIn, pushedRepo, script } from './support.js';

const token = ['gh', 'p_', 'Zq8Lr2Vx7Nb4Km1Ty6Wc3Hd9Fg5Js0PaUe2X'].join('');
const ownValue = ['mauve', 'Otter', '7731', 'kettle'].join('');
const dotenvValue = ['plum', 'Heron', '4409', 'saddle'].join('');

test('no secret reaches any part of the capsule', async () => {
  const cwd = await pushedRepo({ '.gitignore': '.env\n', 'a.js': 'start\n' });
  writeFiles(cwd, {
    'api/.env': `\ufeffDB_PASSWORD="${dotenvValue}"\r\n`,
    'a.js': `start\nuse('${token}')\n`,
    'new.txt': `${ownValue}\n`,
    'latin.txt': Buffer.from(`café ${token}\n`, 'latin1'),
    'wide.txt': Buffer.from(`\ufeff${token}\n`, 'utf16le'),
  });
  await git(cwd, 'remote', 'set-url', 'origin', `https://ann:${ownValue}x@example.com/acme/shop.git`);
  const code = `console.log('Error: ${dotenvValue}', btoa(process.env.SHOP_SECRET), os.homedir()); process.exitCode = 1`;
  const { capsule } = await captureIn(cwd, {
    argv: [...script(code), token],
    env: { SHOP_SECRET: ownValue },
    includeEnv: ['SHOP_SECRET'],
    includeFiles: ['new.txt', 'latin.txt', 'wide.txt'],
  });

  const files = capsule.files.map(({ content, encoding }) =>
    Buffer.from(content, encoding).toString('latin1').replaceAll('\0', ''),
  );
  const everything = JSON.stringify([capsule, files]);
  for (const secret of [token, ownValue, btoa(ownValue), dotenvValue])
    expect(everything).not.toContain(secret.slice(4, 16));
  expect(capsule.command.failure.outputTail).not.toContain(homedir());
  expect(capsule.repo).toMatchObject({ remote: 'https://example.com/acme/shop.git', diffRedacted: true });
  expect(files[1]).toMatch(/^café <redacted:/);
});

test('neither a cut nor the other stream leaves half a secret', async () => {
  const cwd = await pushedRepo({ 'a.txt': '' });
  const code = `const secret = process.env.SHOP_SECRET;
    process.stdout.write(secret.slice(0, 10));
    setTimeout(() => console.error('noise'), 50);
    setTimeout(() => console.log(secret.slice(10), '.'.repeat(63_990)), 100);
    process.exitCode = 1`;
  const { capsule } = await captureIn(cwd, { argv: script(code), env: { SHOP_SECRET: ownValue } });
  expect(JSON.stringify(capsule)).not.toMatch(/mauve|ettle/);
  expect(capsule.command.failure.outputTail.length).toBeLessThanOrEqual(64_000);
});

test('what was added to a tracked .env leaves the diff and the output, and the rest stays', async () => {
  const cwd = await pushedRepo({ '.env': 'API=https://api.example.com/v1\n' });
  const added = `STAGE=integration\nJWT_SECRET=four plain words here\nMAILER=${ownValue}\n`;
  writeFiles(cwd, { '.env': `API=https://api.example.com/v1\n${added}` });
  const argv = [
    ...script('console.log(fs.readFileSync(".env", "utf8")); process.exitCode = 1'),
    'integration',
  ];
  const { capsule } = await captureIn(cwd, { argv });
  expect(JSON.stringify(capsule)).not.toMatch(/four|words here|Otter/);
  expect(capsule.repo.diff).toContain(
    ' API=https://api.example.com/v1\n+STAGE=integration\n+JWT_SECRET=<red',
  );
  expect(capsule.command.argv).toEqual(argv);
});

test('key files stay out of a bundle, and what they hold out of the output', async () => {
  const cwd = await pushedRepo({ '.gitignore': '.secrets/\n', 'tracked.key': 'committed-by-mistake\n' });
  writeFiles(cwd, {
    'config/master.key': '0f3a9c1be4d27785a6c0913fd2b8e471',
    'db_password.txt': 'ripe mango chutney\n',
    'secrets/api_key': `${ownValue}\n`,
    '.secrets/smtp': `${dotenvValue}\r\n`,
    'key.txt': 'mossbank42\n',
    'vendor.txt': 'Zq8Lr2Vx7Nb4Km1Ty6Wc3Hd9\n',
    'secrets/load.js': 'module.exports = 1;\n',
  });
  const argv = [
    'node',
    '-e',
    'for (const f of process.argv.slice(1)) console.log(String(fs.readFileSync(f))); process.exit(1)',
  ];
  const { capsule, warnings } = await captureIn(cwd, {
    argv: [...argv, 'config/master.key', 'db_password.txt', 'secrets/api_key', '.secrets/smtp'],
    bundle: true,
  });
  expect(capsule.bundle.map(({ path }) => path)).toEqual(['.gitignore', 'secrets/load.js', 'tracked.key']);
  expect(JSON.stringify(capsule)).not.toMatch(/0f3a9c1b|mango|Otter|Heron|Zq8Lr2|mossbank|mistake/);
  expect(warnings.join()).toMatch(/leaves out .*config\/master\.key, db_password\.txt/);
});

test("a project outside the home folder does not name its owner, and its paths still lead to the machine's", async () => {
  const cwd = join(
    writeFiles(scratch(), { 'lovelace/shop/a.js': 'throw new Error(__filename)' }),
    'lovelace/shop',
  );
  const { capsule } = await captureIn(cwd, { argv: ['node', join(cwd, 'a.js')] });
  expect(JSON.stringify(capsule)).not.toContain('lovelace');
  expect(capsule.command.root).toMatch(/[\\/]_[\\/]shop$/);
  expect(mapPaths(capsule.command.argv[1], capsule)).toBe('/tmp/twin/repo/a.js');
});
