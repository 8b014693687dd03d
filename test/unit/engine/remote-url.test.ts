import { expect, test } from 'vitest';
import { httpsForm, submoduleUrl } from '../../../src/source/remote-url.js';

test.each([
  ['git@example.com:ada/app.git', 'https://example.com/ada/app.git'],
  ['ssh://git@example.com:2222/ada/app.git', 'https://example.com/ada/app.git'],
  ['git://example.com/ada/app', 'https://example.com/ada/app'],
  ['http://example.com/ada/app', 'https://example.com/ada/app'],
  ['https://ada@example.com:8443/ada/app?x=1#y', 'https://example.com:8443/ada/app'],
])('%s is read as %s', (remote, url) => {
  expect(httpsForm(remote)).toBe(url);
});

test.each([
  ['/srv/app', 'local path'],
  ['../app', 'local path'],
  ['file:///srv/app', 'local path'],
  ['C:\\work\\app', 'local path'],
  ['ext::sh -c true', 'no HTTPS form'],
  ['--upload-pack=true', 'git option'],
  ['ssh://-oProxyCommand=true/app', 'no HTTPS form'],
  ['https://example.com/a\nb', 'no HTTPS form'],
])('%j is refused', (remote, why) => {
  expect(() => httpsForm(remote)).toThrow(why);
});

test("a relative submodule URL starts from its parent's remote", () => {
  expect(submoduleUrl('../lib.git', 'git@example.com:ada/app.git')).toBe('https://example.com/ada/lib.git');
});
