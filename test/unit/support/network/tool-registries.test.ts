import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { withToolRegistries } from '../../../../src/ecosystems/registries.js';
import { cachePath } from '../../../../src/support/home.js';
import { publicRegistries } from '../../../support/registries.js';
import { scratch, writeFiles } from '../../../support/twin.js';

beforeEach(() => {
  vi.stubEnv('TWIN_HOME', scratch());
  return () => vi.unstubAllEnvs();
});

test("takes pip's own index, and remembers it without the login", async () => {
  const settings = writeFiles(scratch(), { conf: '[global]\nindex-url = https://ada:pw@pip.test/simple\n' });
  const env = { ...process.env, PIP_INDEX_URL: undefined, PIP_CONFIG_FILE: join(settings, 'conf') };
  const registries = { ...publicRegistries, python: [...publicRegistries.python, 'https://extra.test/'] };
  const { python } = await withToolRegistries(registries, ['python'], env);
  expect(python).toEqual(['https://pip.test/simple/', 'https://extra.test/']);
  const [answer] = readdirSync(cachePath('registries'));
  expect(readFileSync(cachePath('registries', answer), 'utf8')).not.toContain('ada');
});

test('asks once, and only a tool that the project uses and that no setting overrides', async () => {
  const bin = writeFiles(scratch(), { go: '#!/bin/sh\necho "$*" >> "$0.log"; echo go.test,direct\n' });
  chmodSync(join(bin, 'go'), 0o755);
  const ask = async (registries, ecosystem) =>
    (await withToolRegistries(registries, [ecosystem], { PATH: bin })).go;
  expect(await ask(publicRegistries, 'node')).toBe(publicRegistries.go);
  expect(await ask({ ...publicRegistries, go: 'https://own.test/' }, 'go')).toBe('https://own.test/');
  expect(await ask(publicRegistries, 'go')).toBe('https://go.test/');
  expect(await ask(publicRegistries, 'go')).toBe('https://go.test/');
  expect(readFileSync(join(bin, 'go.log'), 'utf8')).toBe('env GOPROXY\n');
});

test('keeps the public registries where the tools are absent', async () => {
  const env = { PATH: scratch() };
  expect(await withToolRegistries(publicRegistries, ['python', 'go'], env)).toEqual(publicRegistries);
});
