import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { openBackend } from '../../../src/backends/index.js';
import { pythonEcosystem } from '../../../src/ecosystems/python/index.js';
import { configuredRegistries } from '../../../src/ecosystems/registries.js';
import { providerOf } from '../../../src/ecosystems/toolchains.js';
import { registryUrls } from '../../../src/support/network/registries.js';
import { sampleCapsule } from '../../support/capsule.js';
import { fork, guestEnv, sh } from '../../support/machines.js';
import { pythonToolchains } from '../../support/python.js';
import { scratch, writeFiles } from '../../support/twin.js';
import { treeOf } from '../../unit/python/tree.js';

test.each(['wheel', 'sdist'])("a library's %s replaces the pinned one of the same version", async (kind) => {
  const library = writeFiles(scratch(), {
    'pyproject.toml': '[project]\nname = "six"\nversion = "1.16.0"\ndependencies = ["mdurl"]\n',
    'six.py': 'import mdurl\nprint("mended")\n',
  });
  const env = await pythonToolchains({ python: '3.12.15', uv: '0.9.9' });
  await execa('uv', ['build', `--${kind}`], { cwd: library, env });
  const packed = readdirSync(join(library, 'dist')).find((name) => name.startsWith('six'));

  const [backend, registries] = [await openBackend('local'), await configuredRegistries()];
  const system = await backend.system();
  const sample = sampleCapsule();
  const files = treeOf({ 'requirements.txt': 'python-dateutil\n' });
  const plan = await pythonEcosystem.plan({
    capsule: {
      ...sample,
      command: { ...sample.command, argv: ['python'] },
      runtimes: { python: '3.12.15' },
      resolved: { python: { 'python-dateutil': '2.8.2', six: '1.16.0' } },
    },
    files,
    capturedFiles: files,
    pin: true,
    arch: system.arch,
    registries,
    replacement: { name: 'Six', folder: '/tmp/twin/library' },
  });
  const toolchains = await Promise.all(
    plan.toolchains.map(async ({ name, version }) =>
      (await providerOf(name)).provide(name, version, { system, registries }),
    ),
  );
  const machine = await fork(backend, {
    purpose: 'build',
    layers: toolchains.flatMap(({ layers }) => layers),
    network: { publicAddresses: true, registries: registryUrls(registries), allowedHosts: [] },
  });
  const PATH = [...plan.path, ...toolchains.flatMap(({ path }) => path), guestEnv.PATH].join(':');
  const run = (script, variables = {}) =>
    sh(machine, `set -e\n${script}`, { env: { ...guestEnv, PATH, ...variables } });
  const content = readFileSync(join(library, 'dist', packed));
  await machine.upload({ files: [{ path: `/tmp/twin/library/${packed}`, content }] });
  for (const step of plan.dependencies) {
    await machine.upload({
      files: Object.entries(step.files ?? {}).map(([path, content]) => ({ path, content })),
    });
    const { exitCode, output } = await run(step.script, step.env);
    expect(exitCode, output).toBe(0);
  }
  const { output } = await run('python -c "import six, dateutil; print(dateutil.__version__)"');
  expect(output).toBe('mended\n2.8.2\n');
});
