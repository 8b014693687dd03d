import { generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { createRedactor } from '../../../src/redaction/index.js';
import { git, makeRepo, writeFiles } from '../../support/twin.js';
import { generator } from './forms.js';
import { leaks } from './score.js';

const rsa = generateKeyPairSync('rsa', { modulusLength: 2048 });
const pem = (key, options) => key.export({ format: 'pem', ...options });
const keys = {
  pkcs1: pem(rsa.privateKey, { type: 'pkcs1' }),
  pkcs8: pem(rsa.privateKey, { type: 'pkcs8' }),
  encrypted: pem(rsa.privateKey, { type: 'pkcs1', cipher: 'aes-128-cbc', passphrase: 'test' }),
  ec: pem(generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey, { type: 'sec1' }),
  ed25519: pem(generateKeyPairSync('ed25519').privateKey, { type: 'pkcs8' }),
};
const bodyOf = (key) => key.split('\n').filter((line) => /^[\w+/=]{12,}$/.test(line));
const leakedLines = (text, key) => bodyOf(key).filter((line) => leaks(text, line));
const redactor = createRedactor({ env: {} });

const SHOWN = {
  whole: (key) => key,
  'with CRLF': (key) => key.replaceAll('\n', '\r\n'),
  'without its end': (key) => key.slice(0, Math.floor(key.length * 0.7)),
  'without its start': (key) => key.slice(Math.floor(key.length * 0.3)),
  'in JSON': (key) => JSON.stringify({ pem: key }),
  'in JSON twice': (key) => JSON.stringify(JSON.stringify(key)),
  inspected: (key) => inspect({ pem: key }),
  'on one line': (key) => key.replaceAll('\n', ' '),
  'behind a log prefix': (key) => key.replace(/^/gm, '2026-01-02T03:04:05Z [worker] \x1b[31m- '),
};

describe.each(Object.entries(keys))('a %s key', (_type, key) => {
  test.each(Object.entries(SHOWN))('is removed %s', (_name, show) => {
    const after = '\n    at sign (/usr/lib/node_modules/app/src/sign.js:8:3)\n';
    const redacted = redactor.text(`cannot parse:\n${show(key)}${after}`);
    expect(leakedLines(redacted, key)).toEqual([]);
    expect(redacted.startsWith('cannot parse:\n') && redacted.endsWith(after)).toBe(true);
  });
});

test('a key is removed without its armour, encoded again, and as a web key', () => {
  expect(leakedLines(redactor.text(bodyOf(keys.pkcs8).join('\n')), keys.pkcs8)).toEqual([]);
  expect(redactor.text(`data ${btoa(keys.ec)}`)).toBe('data <redacted:private-key>');
  const webKey = rsa.privateKey.export({ format: 'jwk' });
  const redacted = JSON.parse(redactor.text(JSON.stringify(webKey)));
  expect(
    Object.keys(webKey)
      .filter((part) => redacted[part] === webKey[part])
      .sort(),
  ).toEqual(['e', 'kty', 'n']);
});

test('a public key beside a private one stays', () => {
  const publicKey = pem(rsa.publicKey, { type: 'spki' });
  const redacted = redactor.text(publicKey + keys.ec + publicKey);
  expect(redacted.startsWith(publicKey) && redacted.endsWith(publicKey)).toBe(true);
});

describe('a diff', () => {
  test('with secrets on added lines still applies', async () => {
    const token = `${'np'}m_${generator(1).alnum(36)}`;
    const code = 'const password = candidate;\r\nlogin(password);\r\n';
    const repo = await makeRepo({ 'a.js': code, 'server.key': '' });
    writeFiles(repo, { 'a.js': `${code}publish('${token}');`, 'server.key': keys.pkcs1 });
    const diff = `${await git(repo, 'diff')}\n`;
    await git(repo, 'checkout', '.');

    await execa('git', ['apply'], { cwd: repo, input: redactor.diff(diff) });

    expect(readFileSync(join(repo, 'a.js'), 'utf8')).toBe(`${code}publish('<redacted:npm-token>');`);
    const applied = readFileSync(join(repo, 'server.key'), 'utf8');
    expect(applied.split('\n')).toHaveLength(keys.pkcs1.split('\n').length);
    expect(leakedLines(applied, keys.pkcs1)).toEqual([]);
  });

  test('of the middle of a key shows none of it', async () => {
    const repo = await makeRepo({ 'server.pem': keys.pkcs1 });
    writeFiles(repo, { 'server.pem': keys.pkcs1.replace(bodyOf(keys.pkcs1)[12], bodyOf(keys.pkcs8)[12]) });
    const redacted = redactor.diff(await git(repo, 'diff'));
    expect(leakedLines(redacted, keys.pkcs1 + keys.pkcs8)).toEqual([]);
  });
});
