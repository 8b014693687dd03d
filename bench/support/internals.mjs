import { rmSync } from 'node:fs';
import { build } from 'esbuild';
import { inCheckout } from './workspace.mjs';

/** A module of `src/` that the package does not export. It is built in `dist/`, to find twin's other files. */
export async function importSource(path) {
  const outfile = inCheckout(`dist/bench-${path.replaceAll('/', '-')}.js`);
  const entryPoints = [inCheckout(`src/${path}.ts`)];
  await build({ entryPoints, outfile, bundle: true, packages: 'external', platform: 'node', format: 'esm' });
  return import(outfile).finally(() => rmSync(outfile));
}
