import { afterAll, beforeAll, expect, test } from 'vitest';
import { openBackend } from '../../../../src/backends/index.js';
import { buildLayer, fork, sh, unique } from '../../../support/machines.js';
import { scratch, writeFiles } from '../../../support/twin.js';
import { backendWith, containerScenarios, freshHome } from './scenarios.js';
import { relayTo, startEngine } from './services.mjs';

/** Starts an engine for a test file, and holds it to what both kinds must do. Answers a getter for it. */
export function engineSuite(kind) {
  let engine: Awaited<ReturnType<typeof startEngine>>;
  beforeAll(async () => {
    engine = await startEngine(kind, scratch());
    Object.assign(process.env, engine.env, { TWIN_HOME: freshHome(), DOCKER_TLS_VERIFY: '', DOCKER_TLS: '' });
  });
  afterAll(() => engine?.stop());

  containerScenarios(kind, {
    async detour() {
      const { port, cut } = await relayTo(engine.socketPath);
      return { env: { DOCKER_HOST: `tcp://127.0.0.1:${port}` }, cut };
    },
    running: async () => (await engine.docker.listContainers({ all: true })).map(({ Names }) => Names),
  });

  test(`${kind}: a machine has no mounts or network interface, and cannot write to a supply`, async () => {
    const hostPath = writeFiles(scratch(), { tool: 'a' });
    const layers = [{ kind: 'supplied', key: unique(), hostPath, guestPath: '/opt/twin/kit' }];
    const machine = await fork(await openBackend(), { layers });
    expect((await engine.docker.getContainer(`twin-${machine.id}`).inspect()).Mounts).toEqual([]);
    const { output } = await sh(
      machine,
      'cat /sys/class/net/*/operstate | grep up; echo b > /opt/twin/kit/tool',
    );
    expect(output).toMatch(/^sh: .*Permission denied\n$/);
  });

  test(`${kind}: a layer takes those on top of it along`, async () => {
    const backend = await openBackend();
    const lower = await buildLayer(backend, 'echo > a');
    const upper = await buildLayer(backend, 'echo > b', { below: [lower] });
    expect(await backend.removeLayer(lower)).toBe(true);
    expect([await backend.findLayer(lower), await backend.findLayer(upper)]).toEqual([null, null]);
  });

  test(`${kind}: names an image that it cannot pull`, async () => {
    const backend = await backendWith({ TWIN_IMAGE: '127.0.0.1:1/absent:1' });
    await expect(backend.system()).rejects.toMatchObject({
      code: 'no-image',
      message: expect.stringMatching(/absent:1 could not be pulled: .*refused/),
    });
  });

  return () => engine;
}
