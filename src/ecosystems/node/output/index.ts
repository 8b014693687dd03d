import type { Output } from '../../../output/reader.js';
import { ava } from './ava.js';
import { bun } from './bun.js';
import { uncaughtError } from './crash.js';
import { eslint, tsc } from './diagnostics.js';
import { jest } from './jest.js';
import { mocha } from './mocha.js';
import { naming } from './naming.js';
import { nodeTap } from './node-tap.js';
import { nodeTest } from './node-test.js';
import { tap } from './tap.js';
import { vitest } from './vitest.js';

export const output: Output = {
  readers: [jest, vitest, mocha, nodeTest, tap, nodeTap, ava, bun, tsc, eslint],
  crash: uncaughtError,
  naming,
  wrapperLines: [
    /^npm (?:ERR!|error|WARN|warn|notice|info|verbose|timing)(?: |$)/,
    /^\s?(?:\[?ELIFECYCLE\]?|\[?ERR_PNPM_RECURSIVE\w+\]?|\[WARN\])\s|^\sWARN\s/,
    /^(?:yarn (?:run )?v\d|error Command failed|info Visit https|warning \S*package\.json|Done in \d|Exit status \d)/,
    /^(?:error: script ".*" (?:exited|was terminated)|! Corepack )/,
    /^(?:Scope: \d+ of |└─ (?:Done|Failed) in |cache (?:miss|bypass|hit), | ?(?:Tasks|Cached): +\d+ \w+, \d+ total$| +Time: +[\d.]+m?s|\S+#\S+: +(?:ERROR|WARNING) )/,
    /^(?:Node\.js v\d|Bun v\d|\(node:\d+\) |\(Use `node --trace)/,
  ],
  libraryPath: /node_modules|^internal\//,
  packagesFolder: 'node_modules',
  scripts: {
    banner: /^(?:>|npm notice run) (?:\S*@\S* )?[\w:.-]+(?: (?:[/~]|[A-Z]:).*)?$/,
    line: /^(?:>|\$|npm notice run) (\S.*)$/,
  },
};
