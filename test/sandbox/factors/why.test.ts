import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { reportOf } from '../../support/bug.js';
import { callToEnd, stdioClient } from '../../support/mcp.js';
import { captureAfter } from '../../support/situations.js';
import { makeRepo, scratch } from '../../support/twin.js';

const token = ['ghp', 'Zk3v9QwL0aXb7Rt2Yp5Nc8Hd1Jm4Se6Uf0Gi'].join('_');
const DECOYS = `export SHOP_THEME=decoy-theme DEPLOY_TOKEN=${token}
echo decoy-note > notes.local; echo 'decoy-home' > ~/.otherrc
mkdir -p ~/.config/shop; echo '{"colour":"decoy-colour"}' > ~/.config/shop/theme.json`;
const noBackend = { TWIN_BACKEND: 'docker', DOCKER_HOST: `unix://${join(scratch(), 'none.sock')}` };

async function explain(check, how, env = {}) {
  const repo = await makeRepo({
    'check.sh': `if ${check}; then echo 'error: the shop is shut'; exit 1; fi\n`,
    '.gitignore': '*.local\n.env\n',
  });
  const staged = await captureAfter(repo, `${DECOYS}\n${how}`, ['sh', 'check.sh'], {
    options: ['--why'],
    env,
  });
  expect(staged.text).not.toMatch(/decoy|notes\.local|otherrc|Zk3v9QwL/);
  expect(staged.printed).toContain(`Why: ${staged.data.why.summary}`);
  return staged;
}

const replayed = ({ capsule, repo }) => reportOf(['replay', capsule, '--attempts', '1'], { cwd: repo });

describe.for([
  ['on machines', {}],
  ['on the host', noBackend],
])('%s', ([, env]) => {
  test('a variable is found, and the capsule then replays', async () => {
    const staged = await explain('[ "$SHOP_MODE" = sale ]', 'export SHOP_MODE=sale', env);
    expect(staged.data.why.summary).toMatch(/^It fails with SHOP_MODE=sale:/);
    expect(staged.printed.includes('twin searched on this computer')).toBe(env === noBackend);
    expect((await replayed(staged)).verdict).toBe('reproduced');
  });

  test("a home setting is cut to its line, and the user's file stays as it was", async () => {
    const settings =
      '[user]\n\tname = decoy-name\n[shop]\n\tcolour = decoy-red\n\tshut = true # decoy-remark\n';
    const staged = await explain(
      '[ "$(git config shop.shut)" = true ]',
      `printf '${settings}' > ~/.gitconfig`,
      env,
    );
    expect(staged.data.privateFiles).toMatchObject([
      { path: '~/.gitconfig', content: '[shop]\n\tshut = true\n' },
    ]);
    expect(readFileSync(join(staged.home, '.gitconfig'), 'utf8')).toBe(settings);
    expect((await replayed(staged)).verdict).toBe('reproduced');
  });

  test("a secret's value is said to matter, and left out", async () => {
    const { data } = await explain('echo "$DEPLOY_TOKEN" | grep -q "^ghp"', '', env);
    expect(data.why.withheld).toEqual(['DEPLOY_TOKEN']);
    expect(data.env.DEPLOY_TOKEN).toEqual({ state: 'set' });
  });
});

test('a line of an ignored file and a variable can be the cause together', async () => {
  const how = `export SHOP_MODE=sale; printf 'COLOUR=decoy-blue\\nSTOCK=none\\nAPI_KEY=${token}\\n' > .env`;
  const staged = await explain('[ "$SHOP_MODE" = sale ] && grep -qs STOCK=none .env', how);
  expect(staged.data.privateFiles).toMatchObject([{ path: '.env', content: 'STOCK=none\n' }]);
  const { minimal } = await reportOf(['bisect', staged.capsule], { cwd: staged.repo });
  expect(minimal).toMatchObject([{ key: 'SHOP_MODE' }, { category: 'file', key: '.env' }]);
});

test('where only the presence of a secret matters, a made-up value stands for it', async () => {
  const staged = await explain('[ -n "$DEPLOY_TOKEN" ]', '');
  expect(staged.data.env.DEPLOY_TOKEN.value).toBe('made-up-value');
});

test('a cause that is not private is named, and nothing is added', async () => {
  const { data } = await explain('[ "$(umask)" = 0077 ]', 'umask 077');
  expect(data.why.summary).toMatch(/^It fails only with umask 077.*needs none of your private/);
  expect(data.privateFiles).toBeUndefined();
});

test('over MCP, why gives the cause', async () => {
  const cwd = await makeRepo({ 'check.sh': '[ "$SHOP_MODE" != sale ] || { echo "error: shut"; exit 1; }\n' });
  const client = await stdioClient({ cwd, env: { HOME: scratch() } });
  const args = { command: ['sh', 'check.sh'], env: ['SHOP_MODE=sale'], why: true };
  expect((await callToEnd(client, 'capture_environment', args)).data.why).toMatch(
    /^It fails with SHOP_MODE=sale/,
  );
});
