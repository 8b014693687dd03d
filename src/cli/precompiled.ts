import { createRequire } from 'node:module';

// An `import` of a built-in module evaluates all its exports, and so loads parts of Node that nothing uses.
const load = createRequire(import.meta.url);
const { existsSync, readFileSync }: typeof import('node:fs') = load('node:fs');
const { fileURLToPath }: typeof import('node:url') = load('node:url');
const { Script }: typeof import('node:vm') = load('node:vm');

/** Runs a script of `scripts/precompile.mjs`. Under any Node but the one that built it, it is compiled anew. */
export function runPrecompiled(url: URL): void {
  const filename = fileURLToPath(url);
  const bytecode = `${filename}.${process.version}-${process.platform}-${process.arch}.bin`;
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  new Script(readFileSync(filename, 'utf8'), { filename, cachedData }).runInThisContext()(load, filename);
}
