import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { checkout } from './twin.js';

/** Installs as much of twin as the local backend needs into a folder, and answers the driver's path. */
export async function installDriver(folder) {
  for (const path of ['package.json', 'dist/guest', 'node_modules/@lydell']) {
    cpSync(join(checkout, path), join(folder, path), { recursive: true, dereference: true });
  }
  const outfile = join(folder, 'dist/driver.js');
  await build({
    entryPoints: [join(checkout, 'test/support/backend-driver.main.ts')],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: { js: "const require = (await import('node:module')).createRequire(import.meta.url);" },
  });
  return outfile;
}
