import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor } from '../../../src/redaction/index.js';
import { generator } from './forms.js';
import { leaks } from './score.js';

const random = generator('known');

test('removes a value in every encoding', () => {
  const values = fc.string({ unit: fc.constantFrom(...'abXY09 /+&"\\\'é€?>~'), minLength: 8, maxLength: 30 });
  const property = fc.property(values, fc.nat(5), (middle, offset) => {
    const value = `q7${middle}z`;
    const redactor = createRedactor({ env: { SERVICE_TOKEN: value } });
    const padded = Buffer.from(`${':'.repeat(offset)}${value}tail`);
    const spellings = [
      value,
      padded.toString('base64'),
      padded.toString('base64url'),
      encodeURIComponent(value),
      new URLSearchParams({ v: value }).toString(),
      JSON.stringify(value),
      JSON.stringify(JSON.stringify(value)),
    ];
    for (const spelling of spellings) {
      const redacted = redactor.text(`saw ${spelling} here`);
      expect(redacted).toMatch(/^saw .{0,8}<redacted:env-value>.{0,9} here$/);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 150 });
});

test('removes a value that was wrapped or cut short', () => {
  const [words, key] = [random.word() + random.word(), random.alnum(40)];
  const redactor = createRedactor({ env: { A_PASSWORD: words, B_KEY: key } });
  for (let at = 1; at < words.length; at++) {
    expect(leaks(redactor.text(`${words.slice(0, at)}\r\n${words.slice(at)}`), words)).toBe(false);
  }
  expect(redactor.text(`'${key.slice(0, 12)}...${key.slice(-13)}'`)).toBe(
    "'<redacted:env-value>...<redacted:env-value>'",
  );
});

test('removes a value made of plain words, or one that starts like a path', () => {
  const env = { A_TOKEN: 'my-secret-value', B_PASSWORD: `/${random.word()}.#1` };
  expect(createRedactor({ env }).text(Object.values(env).join('\n'))).toBe(
    '<redacted:env-value>\n<redacted:env-value>',
  );
});

test('learns the password inside a variable with a plain name', () => {
  const password = `${random.word()}@1`;
  const env = { DATABASE_URL: `postgres://app:${encodeURIComponent(password)}@db/shop` };
  expect(createRedactor({ env }).text(`tried ${password} on db/shop`)).toBe(
    'tried <redacted:env-value> on db/shop',
  );
});

test('removes .env values whatever their names, but not trivial ones', () => {
  const trivial = {
    DEBUG: 'true',
    RETRIES: '1',
    PORT: '3000',
    NODE_ENV: 'development',
    ZONE: 'America/New_York',
    BASE: 'http://localhost:3000',
    DB_PASSWORD: 'postgres',
  };
  const licence = random.word();
  const redactor = createRedactor({ env: {}, dotenvValues: [trivial, { LICENCE: licence }] });
  const kept = Object.values(trivial).join(' ');
  expect(redactor.text(`${kept} ${licence}`)).toBe(`${kept} <redacted:dotenv-value>`);
});

test.each([
  'integration',
  'ap-southeast-2',
  'shop_development',
  'Weather Station',
  'highContrast',
  'e2e-checkout',
  'Qualität',
  'mysite.settings.local',
])('%s stays under an ordinary .env name, and goes under a secret one', (value) => {
  const argv = ['npm', 'run', `test:${value}`];
  const under = (name) => createRedactor({ env: {}, dotenvValues: { [name]: value } }).argv(argv);
  expect(under('STAGE')).toEqual(argv);
  expect(under('DB_PASSWORD')[2]).toBe('test:<redacted:dotenv-value>');
});

test.each(['green apples fall down', 'Summer2031', 'xkqzvbnwpt', 'ada@example.com', random.hex(32)])(
  '%s is no ordinary word',
  (value) => {
    const redactor = createRedactor({ env: {}, dotenvValues: { LOGIN: value } });
    expect(redactor.text(value)).toBe('<redacted:dotenv-value>');
  },
);

test('keeps the values of variables that only sound secret', () => {
  const env = {
    PWD: '/srv/app',
    SSH_AUTH_SOCK: '/tmp/agent.1',
    TOKENIZERS_PARALLELISM: 'sometimes',
    MAX_TOKENS: '128000',
    GIT_AUTHOR_NAME: 'Lovelace',
    GIT_CONFIG_KEY_0: 'safe.directory',
    DESKTOP_SESSION: 'ubuntu',
    SECRET_NAME: 'payments',
    GOOGLE_APPLICATION_CREDENTIALS: '/etc/app/account.json',
    USE_AUTH: 'true',
  };
  const text = Object.values(env).join(' ');
  expect(createRedactor({ env }).text(text)).toBe(text);
});
