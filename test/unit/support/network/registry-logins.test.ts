import { expect, test } from 'vitest';
import { registryLogins } from '../../../../src/ecosystems/registries.js';
import { scratch, writeFiles } from '../../../support/twin.js';

const NPM = 'https://npm.example.com/team/';
const INDEX = 'https://py.example.com/simple/';
const basic = `Basic ${btoa('me:p@ss')}`;
const scoped = (lines) => ({ '.npmrc': `@acme:registry=${NPM}\n${lines}` });

test.each([
  ['a token', scoped('//npm.example.com/team/:_authToken=one'), {}, 'Bearer one'],
  ['a token for the host', scoped('//npm.example.com/:_authToken=${T}'), { T: 'one' }, 'Bearer one'],
  [
    'a Windows file',
    { '.npmrc': `\ufeff@acme:registry=${NPM}\r\n//npm.example.com/:_authToken="one"\r\n` },
    {},
    'Bearer one',
  ],
  ['_auth', scoped(`//npm.example.com/:_auth=${btoa('me:p@ss')}`), {}, basic],
  [
    'a password',
    scoped(`//npm.example.com/:username=me\n//npm.example.com/:_password=${btoa('p@ss')}`),
    {},
    basic,
  ],
  ["another path's token", scoped('//npm.example.com/other/:_authToken=one'), {}, undefined],
  ["another host's token", scoped('//npm.example.com.test/:_authToken=one'), {}, undefined],
  ['an unset variable', scoped('//npm.example.com/:_authToken=${T}'), {}, undefined],
  ['a link', {}, { PIP_INDEX_URL: INDEX.replace('//', '//me:p%40ss@') }, basic],
  [
    "uv's variables",
    {},
    { UV_INDEX: `my-team=${INDEX}`, UV_INDEX_MY_TEAM_USERNAME: 'me', UV_INDEX_MY_TEAM_PASSWORD: 'p@ss' },
    basic,
  ],
  [
    '.netrc',
    {
      '.netrc':
        'machine a.test login x password y\nmachine py.example.com\n login me\n password p@ss\ndefault login z password z',
    },
    { PIP_INDEX_URL: INDEX },
    basic,
  ],
  [".netrc's default", { '.netrc': 'default login me password p@ss' }, { PIP_INDEX_URL: INDEX }, undefined],
])('a login from %s', async (_name, files, env, authorization) => {
  const HOME = writeFiles(scratch(), files);
  const logins = await registryLogins(undefined, {
    HOME,
    npm_config_prefix: HOME,
    PIP_CONFIG_FILE: '/dev/null',
    ...env,
  });
  expect(logins.map((login) => login.authorization)).toEqual(authorization ? [authorization] : []);
});
