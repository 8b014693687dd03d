// The build's half of src/cli/precompiled.ts.
import { readFileSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

/** esbuild's options for a script whose value is one function. */
export const asFunction = {
  banner: { js: "(function (require, __filename) { 'use strict';" },
  footer: { js: '})' },
  supported: { 'dynamic-import': false },
};

/** Writes the bytecode of all the script's functions, which suits only this very Node. */
export function precompile(filename) {
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(filename, 'utf8'), { filename: basename(filename) });
  // V8 refuses bytecode that was written under other flags.
  setFlagsFromString('--lazy');
  writeFileSync(
    `${filename}.${process.version}-${process.platform}-${process.arch}.bin`,
    script.createCachedData(),
  );
}
