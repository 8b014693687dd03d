// Writes schemas/ and docs/reference/ from the definitions.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const files = await loadGeneratedFiles();
for (const [path, content] of Object.entries(files)) {
  await mkdir(dirname(join(root, path)), { recursive: true });
  await writeFile(join(root, path), content);
}

/** The definitions are TypeScript. Their bundle sits in dist/, from where it finds the package. */
async function loadGeneratedFiles() {
  const outfile = join(root, 'dist/generate.js');
  try {
    await build({
      absWorkingDir: root,
      entryPoints: ['scripts/generate/index.ts'],
      outfile,
      bundle: true,
      platform: 'node',
      format: 'esm',
      packages: 'external',
    });
    return (await import(pathToFileURL(outfile))).generatedFiles();
  } finally {
    await rm(outfile, { force: true });
  }
}
