import { expect, test } from 'vitest';
import { createRedactor } from '../../../src/redaction/index.js';
import * as forms from './forms.js';
import { leaks, redactSample, score } from './score.js';

const random = forms.generator('forms');
const token = `${'gh'}p_${random.alnum(36)}`;
const redact = (text, options = {}) => createRedactor({ env: {}, ...options }).text(text);
const wrap = (text, width, lineEnd = '\n') => text.match(new RegExp(`.{1,${width}}`, 'g')).join(lineEnd);

test('removes the generated secrets and keeps the harmless texts', () => {
  for (let seed = 1; seed <= 10; seed++) {
    expect({ seed, ...score(forms, seed) }).toMatchObject({ seed, missed: [], changed: [] });
  }
});

test('redacting twice changes nothing more', () => {
  for (const sample of forms.samples(1)) {
    const once = redactSample(sample);
    expect(redact(once)).toBe(once);
  }
});

test('names the rule, counts it, and leaves the text around it', () => {
  const redactor = createRedactor({ env: {} });
  expect(redactor.text(`a ${token}, b\r\nDB_PASSWORD="${random.word()}" c`)).toBe(
    'a <redacted:github-token>, b\r\nDB_PASSWORD="<redacted:password>" c',
  );
  expect(redactor.counts()).toEqual({ 'github-token': 1, password: 1 });
});

test('sees through colour codes, and keeps those outside the secret', () => {
  const painted = [...token].join('\x1b[7m');
  expect(redact(`got \x1b[31m${painted}\x1b[39m!`)).toBe('got \x1b[31m<redacted:github-token>\x1b[39m!');
});

test.each(['\n', '\r\n', '\n    '])('follows a token across a wrap by %j, wherever it falls', (lineEnd) => {
  for (let at = 1; at < token.length; at++) {
    const text = `Error: bad ${token.slice(0, at)}${lineEnd}${token.slice(at)} again`;
    expect(leaks(redact(text), token), text).toBe(false);
  }
  const long = `${'sk'}-ant-api03-${random.safe(95)}`;
  expect(leaks(redact(wrap(`key ${long} refused`, 30, lineEnd)), long)).toBe(false);
});

test('keeps the line that follows a whole token', () => {
  expect(redact(`${token}\nAssertionError: no\n`)).toBe('<redacted:github-token>\nAssertionError: no\n');
});

test('removes the secret half of an AWS pair', () => {
  const secret = random.base64(30);
  expect(redact(`ada,${'AK'}IA${random.alnum(16).toUpperCase()},${secret}`)).not.toContain(secret);
});

test('reads arguments as words', () => {
  const argv = [
    'tool',
    '--password',
    'my own words',
    '--api-key=a b c9',
    '--user',
    'ada',
    '--token',
    '--verbose',
    '',
  ];
  expect(createRedactor({ env: {} }).argv(argv)).toEqual([
    ...['tool', '--password', '<redacted:password>', '--api-key=<redacted:secret>'],
    ...argv.slice(4),
  ]);
});

test('judges an included variable by its name too', () => {
  const redactor = createRedactor({ env: {} });
  expect(redactor.variable('DB_PASSWORD', 'k9!z')).toBe('<redacted:password>');
  expect(redactor.variable('NODE_OPTIONS', '--no-warnings')).toBe('--no-warnings');
});

test.each([
  [
    '/home/ada',
    'at /home/ada/app/a.js file:///home/ada/b -I/home/ada/c "/home/ada"',
    'at ~/app/a.js file://~/b -I~/c "~"',
  ],
  ['/home/ada', '/home/adam /srv/home/ada /home/ada.old', '/home/adam /srv/home/ada /home/ada.old'],
  ['/root', 'src/root/a /root/a', 'src/root/a ~/a'],
  ['/', '/usr/bin', '/usr/bin'],
  [
    'C:\\Users\\Ada L',
    'C:\\Users\\Ada L\\a c:/users/ada l/b "C:\\\\Users\\\\Ada L\\\\c"',
    '~\\a ~/b "~\\\\c"',
  ],
  ['C:\\Users\\Ada L', 'file:///C:/Users/Ada%20L/a /c/Users/Ada L/b /mnt/c/Users/Ada L', 'file:///~/a ~/b ~'],
])('with the home folder %s, rewrites %s', (home, text, expected) => {
  expect(redact(text, { home })).toBe(expected);
});
