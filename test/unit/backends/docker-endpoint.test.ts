import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentFor } from '../../../src/backends/docker/dial.js';
import { findEndpoint } from '../../../src/backends/docker/endpoint.js';
import { sha256 } from '../../../src/support/hash.js';
import { scratch, writeFiles } from '../../support/twin.js';

const context = (name, Host) => ({
  [`contexts/meta/${sha256(name)}/meta.json`]: JSON.stringify({
    Name: name,
    Endpoints: { docker: { Host } },
  }),
});
const settings = (config) => ({
  DOCKER_CONFIG: writeFiles(scratch(), {
    'config.json': config,
    ...context('desktop', 'npipe:////./pipe/desktop'),
    ...context('far', 'ssh://me@far'),
  }),
});
const current = '{\r\n  "currentContext": "desktop"\r\n}\r\n';

test('DOCKER_HOST comes before DOCKER_CONTEXT, and that before the current context', () => {
  const addressWith = (env) => findEndpoint({ ...settings(current), ...env }, [])?.address;
  expect(addressWith({ DOCKER_HOST: 'unix:///a.sock', DOCKER_CONTEXT: 'far' })).toBe('unix:///a.sock');
  expect(addressWith({ DOCKER_CONTEXT: 'far' })).toBe('ssh://me@far');
  expect(addressWith({})).toBe('npipe:////./pipe/desktop');
  expect(addressWith({ DOCKER_CONTEXT: 'default' })).toBeUndefined();
});

test.each([`\uFEFF${current}`, current.trim()])('reads a config.json as editors save it', (config) => {
  expect(findEndpoint(settings(config), [])?.address).toBe('npipe:////./pipe/desktop');
});

test('with no context, takes the first socket that exists', () => {
  const folder = writeFiles(scratch(), { 'podman.sock': '' });
  const sockets = [join(folder, 'docker.sock'), join(folder, 'podman.sock')];
  expect(findEndpoint(settings(''), sockets)).toEqual({ address: `unix://${sockets[1]}` });
});

test('never falls back to another engine than the one that was named', () => {
  expect(() => findEndpoint({ ...settings(current), DOCKER_CONTEXT: 'gone' }, [])).toThrow(
    'there is no Docker context named "gone"',
  );
  expect(() => findEndpoint(settings('{ "currentContext": '), [])).toThrow(/config.json cannot be read/);
  expect(() => agentFor({ address: 'fd://' })).toThrow('is not the address of a container engine');
});
