import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { git, writeFiles } from '../../support/twin.js';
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
