import { withoutQuiet } from '../../../output/naming.js';
import { baseName } from '../../../output/path-text.js';
import type { Output } from '../../../output/reader.js';
import { cargoTest } from './cargo-test.js';
import { panic } from './crash.js';
import { rustc } from './rustc.js';

export const output: Output = {
  readers: [cargoTest, rustc],
  crash: panic,
  naming: {
    'cargo test': ({ argv, env }) =>
      baseName(argv[0] ?? '') === 'cargo' ? { argv: withoutQuiet(argv), env } : null,
  },
  wrapperLines: [
    /^(?:note: run with `RUST_BACKTRACE| +(?:Compiling|Downloading|Downloaded|Finished|Updating|Locking|Blocking) )/,
  ],
  libraryPath: /^\/rustc\/|\.cargo/,
};
