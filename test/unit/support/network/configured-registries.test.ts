import { join } from 'node:path';
import { expect, test } from 'vitest';
import { configuredRegistries } from '../../../../src/ecosystems/registries.js';
import { scratch, writeFiles } from '../../../support/twin.js';

const SETTINGS = {
  '.npmrc':
    '; mine\nregistry = "https://ada:pw@npm.test/all"\n@acme:registry=https://${HOST}/acme/\n//npm.test/:_authToken=x\n',
  '.config/pip/pip.conf':
    '[global]\nindex_url: https://pip.test/simple\nextra-index-url =\n  https://a.test/?a=b\n  https://b.test/\n',
  '.config/uv/uv.toml': '[[index]]\nurl = "https://uv.test/"\n',
  'go.env': 'GOPROXY=https://go.test,direct\n',
  '.cargo/config.toml':
    '[source.crates-io]\nreplace-with = "m"\n[source.m]\nregistry = "sparse+https://cargo.test/index/"\n',
  '.m2/settings.xml': `<settings><mirrors>
    <!-- <mirror><mirrorOf>central</mirrorOf><url>https://old.test</url></mirror> -->
    <mirror><mirrorOf>*,!central</mirrorOf><url>https://others.test</url></mirror>
    <mirror><mirrorOf>external:*</mirrorOf><url> https://maven.test/m2 </url></mirror>
  </mirrors></settings>\n`,
};

function envWith(files, more = {}) {
  const home = writeFiles(scratch(), files);
  return { HOME: home, GOENV: join(home, 'go.env'), HOST: 'scoped.test', ...more };
}

test.each([
  ['clean', (text) => text],
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['BOM', (text) => `\ufeff${text}`],
  ['unterminated', (text) => text.trimEnd()],
])('reads %s settings files, without their credentials', async (_name, save) => {
  const files = Object.fromEntries(Object.entries(SETTINGS).map(([path, text]) => [path, save(text)]));
  expect(await configuredRegistries(undefined, envWith(files))).toEqual({
    companions: expect.any(Object),
    npm: 'https://npm.test/all/',
    npmScopes: { '@acme': 'https://scoped.test/acme/' },
    python: ['https://pip.test/simple/', 'https://a.test/', 'https://b.test/', 'https://uv.test/'],
    go: 'https://go.test/',
    cargo: 'https://cargo.test/index/',
    maven: 'https://maven.test/m2/',
  });
});

test("variables win over the clone's .npmrc, which wins over the user's", async () => {
  const clone = writeFiles(scratch(), { '.npmrc': 'registry=https://clone.test/' });
  expect((await configuredRegistries(clone, envWith(SETTINGS))).npm).toBe('https://clone.test/');
  const variables = {
    NPM_CONFIG_REGISTRY: 'http://n.test:81',
    PIP_INDEX_URL: 'http://p.test',
    GOPROXY: 'g.test|direct',
  };
  const { npm, python, go } = await configuredRegistries(clone, envWith(SETTINGS, variables));
  expect([npm, python[0], go]).toEqual(['http://n.test:81/', 'http://p.test/', 'https://g.test/']);
});

test("finds the clone's .npmrc from a folder inside it", async () => {
  const clone = writeFiles(scratch(), {
    '.npmrc': 'registry=https://clone.test/',
    '.git': '',
    'src/a.js': '',
  });
  expect((await configuredRegistries(join(clone, 'src'), envWith({}))).npm).toBe('https://clone.test/');
});

test("a clone's .npmrc cannot read the user's variables", async () => {
  const clone = writeFiles(scratch(), { '.npmrc': 'registry=https://clone.test/${HOST}' });
  expect((await configuredRegistries(clone, envWith({}))).npm).not.toContain('scoped');
});

test('names a broken settings file without quoting it', async () => {
  const env = envWith({ '.cargo/config.toml': 'token = "private' });
  await expect(configuredRegistries(undefined, env)).rejects.toThrow(
    /config\.toml is not valid TOML: [^"]*$/,
  );
});
