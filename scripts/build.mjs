// Bundles twin, so that a start reads a few files instead of hundreds.
import { chmod, cp, readdir, rm, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { licencesOf } from './licences.mjs';
import { asFunction, precompile } from './precompile.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const sources = await readdir(join(root, 'src'), { recursive: true });
const entriesEndingIn = (suffix) =>
  Object.fromEntries(
    sources
      .filter((file) => file.endsWith(suffix))
      .map((file) => [basename(file, suffix), join('src', file)]),
  );
const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
  metafile: true,
};
const singleFile = {
  ...common,
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  define: { 'import.meta.url': '__filename' },
};
const leaveOut = (filter, applies = () => true) => ({
  name: 'leave-out',
  setup(bundle) {
    bundle.onResolve({ filter }, (use) => (applies(use) ? { path: use.path, namespace: 'left-out' } : null));
    bundle.onLoad({ filter, namespace: 'left-out' }, () => ({ contents: 'module.exports = {};' }));
  },
});
// Single files only probe, so they need nothing else that an ecosystem loads on use.
const probesOnly = leaveOut(
  /\/(plan|defaults|testing|library|download|index-pages|(toolchains|registry)(\/index)?)\.js$/,
  ({ importer }) => /ecosystems.\w+.index\.ts$/.test(importer),
);

// zod's messages in other languages, which are half of its size.
const noLocales = leaveOut(/^\.\.\/locales\/index\.js$/);

await rm(join(root, 'dist'), { recursive: true, force: true });
const results = await Promise.all([
  build({
    ...common,
    entryPoints: { index: 'src/index.ts', ...entriesEndingIn('.main.ts') },
    outdir: 'dist',
    format: 'esm',
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    // Native, or large and loaded on use. A bundled CommonJS package gives `import()` its default alone.
    external: ['@lydell/node-pty', 'undici', 'yaml', '@kubernetes/client-node', 'web-tree-sitter'],
    // dockerode loads these at once, for BuildKit and its own SSH client. twin uses neither.
    plugins: [noLocales, leaveOut(/^(@grpc\/.*|protobufjs|ssh2)$/)],
    banner: {
      js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
    },
  }),
  // Programs that run inside a machine are single files.
  build({
    ...singleFile,
    entryPoints: entriesEndingIn('.guest.ts'),
    outdir: 'dist/guest',
    plugins: [noLocales, probesOnly],
  }),
  // So is a capture on the host, for a quick start.
  build({
    ...singleFile,
    ...asFunction,
    entryPoints: ['src/cli/host-capture.ts'],
    outdir: 'dist',
    // Native, or of use to few projects.
    external: ['@lydell/node-pty', 'yaml', 'picomatch', 'ignore'],
    plugins: [probesOnly, leaveOut(/\/(sandbox-capture|capture-why)\.js$/)],
  }),
  // The script and the style of the browser terminal's page.
  build({
    ...common,
    entryPoints: ['src/web-terminal/browser/terminal.ts'],
    outdir: 'dist/browser',
    platform: 'browser',
    target: 'es2022',
    minify: true,
  }),
]);
// Of that package's many grammars, twin ships those of its own languages.
const grammars = 'node_modules/@vscode/tree-sitter-wasm';
for (const name of ['bash', 'cpp', 'go', 'java', 'javascript', 'python', 'rust', 'tsx', 'typescript'])
  await cp(join(root, grammars, `wasm/tree-sitter-${name}.wasm`), join(root, `dist/grammars/${name}.wasm`));
precompile(join(root, 'dist/host-capture.cjs'));
await writeFile(
  join(root, 'dist/THIRD-PARTY-LICENSES.txt'),
  `${await licencesOf(root, results, [grammars])}\n`,
);
await chmod(join(root, 'dist/twin.js'), 0o755);
