import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRedactor } from '../../../src/redaction/index.js';
import { generator } from './forms.js';
import { leaks } from './score.js';

const random = generator('files');
const redactor = createRedactor({ env: {} });
const added = (path, text) =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -0,0 +1 @@\n${text.replace(/^/gm, '+')}\n\\ No newline at end of file\n`;

test.each([
  ['.env', 'JWT_SECRET=%', 'four plain words here'],
  ['api/.env.production', "export ADMIN_PASS='%' # new\r", 'my secret key here'],
  ['.env', '# OLD_MAILER=%', random.alnum(24)],
  ['.env', 'SIGNING_SECRET="%"\nPORT=1', 'walrus paints\nthe marmalade fence'],
  ['.env', 'TITLE="unclosed\nJWT_SECRET="%"', 'four plain words here'],
  ['prod.env', 'SEARCH=%', random.hex(32)],
  ['.env.example', 'MAPS=%', random.alnum(36)],
  ['app.properties', 'db.password=%', 'orange bicycle marmalade'],
  ['worker.toml', 'MAILER = "%"', random.alnum(40)],
  ['config/secrets.yml', 'production:\n  mailer: %', random.hex(40)],
  ['config/master.key', '%', random.hex(16)],
  ['db_password.txt', '%', 'left=right:middle'],
  ['secrets/mailer', '%', random.base64(32)],
  ['package-lock.json', '"resolved": "https://r.example.com/%/acme/a/-/a-1.0.0.tgz",', random.alnum(20)],
  [
    'yarn.lock',
    'resolution: "a@npm:1::__archiveUrl=https%3A%2F%2Fr.example.com%2F%%2Fa.tgz"',
    random.alnum(22),
  ],
  ['poetry.lock', 'url = "https://r.example.com/priv/%/acme/pypi"', random.hex(48)],
  ['environment.yml', '- https://r.example.com/t/%/acme', `ac-${random.uuid()}`],
  ['ci.log', 'npm error 404 GET https://npm.example.com/%/acme/a', random.uuid()],
])('%s gives away the secret in %j', (path, form, secret) => {
  const text = form.replace(/%(?![23][AF])/, secret);
  const clean = redactor.text(text, path);
  expect(leaks(clean, secret), clean).toBe(false);
  expect(redactor.diff(added(path, text))).toBe(added(path, clean));
});

test.each([
  ['.env', 'STAGE=integration\nSESSION_SECRET=${VAULT_SESSION}\nTOKEN_TTL=3600\nDB_PASSWORD=postgres'],
  ['.env.example', 'JWT_SECRET=your secret here'],
  ['locales/fr.yml', 'password: Mot secret oublié'],
  ['mail/reset-password.txt', 'Hello,\nFollow this link.\nIt lasts a day.'],
  ['secrets/index.ts', 'export default load;'],
  ['yarn.lock', `resolved "https://git.example.com/a/b/archive/${random.hex(40)}"`],
  ['uv.lock', `url = "https://pypi.example.com/packages/4a/7e/${random.hex(60)}/six-1.16.0.whl"`],
  ['package-lock.json', '"https://r.example.com/@a/linux-powerpc64le-gnu/-/linux-powerpc64le-gnu-4.9.0.tgz"'],
])('%s keeps %j', (path, text) => {
  expect(redactor.diff(added(path, text))).toBe(added(path, text));
});

test("the line that a hunk's header quotes is redacted too", () => {
  const diff = '--- a/.env\n+++ b/.env\n@@ -9 +9 @@ JWT_SECRET=four plain words\n-A=1\n+A=2\n';
  expect(redactor.diff(diff)).toBe(diff.replace('four plain words', '<redacted:secret>'));
});

test('a quoted value that spans two hunks leaves their headers alone', () => {
  const diff = (first, last) =>
    `--- a/.env\n+++ b/.env\n@@ -0,0 +1 @@\n+A_SECRET="${first}\n@@ -8,0 +9 @@\n+${last}"\n`;
  expect(redactor.diff(diff('walrus', 'fence'))).toBe(diff('<redacted:secret>', '<redacted:secret>'));
});

test("a line of the reporter's own value is removed where its name is out of sight", () => {
  const dotenvValues = { A_SECRET: 'walrus paints\nthe marmalade fence\nevery night' };
  const clean = createRedactor({ env: {}, dotenvValues }).diff(added('.env', 'the marmalade fence'));
  expect(clean).toBe(added('.env', '<redacted:dotenv-value>'));
});

test('a diff keeps its lines and their signs, whatever the file holds', () => {
  const line = fc.string({
    unit: fc.constantFrom('A_SECRET', '=', ': ', '"', ' ', '#', '-', '+', '@@', 'x9Qz', '\r'),
  });
  const path = fc.constantFrom('.env', 'a.key', 'secrets/a.json', 'a.ini');
  const signs = (diff) => diff.split('\n').map((each) => each[0]);
  const property = fc.property(path, fc.array(line), (file, lines) => {
    const diff = added(file, lines.join('\n'));
    expect(signs(redactor.diff(diff))).toEqual(signs(diff));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test.each([
  ['/srv/ada/shop', '/srv/ada/.cache /srv/ada/shop/a.js', '/srv/_/.cache /srv/_/shop/a.js'],
  ['/mnt/c/Users/Ada King/shop', 'file:///mnt/c/Users/Ada%20King/x', 'file:///mnt/c/Users/_/x'],
  ['D:\\aking\\shop', 'd:/aking/shop/a.js D:\\aking\\shop', 'd:/_/shop/a.js D:\\_\\shop'],
  ['/data/ada', '/data/ada/a.js /data/adam', '/data/_/a.js /data/adam'],
  ['/usr/src/app', '/usr/src/app/a.js', '/usr/src/app/a.js'],
  ['/home/ada/acme/shop', '/home/ada/acme/shop', '~/acme/shop'],
])('a project in %s hides the private folders above it', (root, text, expected) => {
  const project = { root, users: ['ada'] };
  expect(createRedactor({ env: {}, home: '/home/ada', project }).text(text)).toBe(expected);
});
