import { byOption, namesTool } from '../../../output/naming.js';
import { baseName } from '../../../output/path-text.js';
import type { Naming } from '../../../output/reader.js';
import { simpleCommands } from '../../../support/shell-words.js';

// Up to 18.12, `node --test` shows a file's own output only when it fails. This passes it on.
const HOOK_FILE = '/tmp/twin-test-names.cjs';
const HOOK = `const { prototype } = require('child_process').ChildProcess;
const { spawn } = prototype;
if (process.execArgv.includes('--test')) prototype.spawn = function (options) {
  const [result, chunks] = [spawn.call(this, options), []];
  this.stdout?.on('data', (chunk) => chunks.push(chunk)).on('end', () => process.stdout.write(chunks.join('')));
  return result;
};`;
const WITH_HOOK = `printf %s "$0" > ${HOOK_FILE}; NODE_OPTIONS="--require ${HOOK_FILE} $NODE_OPTIONS" exec "$@"`;

export const naming: Record<string, Naming> = {
  jest: throughScript('jest', '--verbose'),
  vitest: throughScript('vitest', '--reporter=verbose'),
  mocha: throughScript('mocha', '--reporter=spec'),
  'node:test': ({ argv, env }, { runners }) => ({
    env,
    argv: runners.some(({ wrappedFiles }) => wrappedFiles?.length)
      ? ['sh', '-c', WITH_HOOK, HOOK, ...argv]
      : argv.map((word) => word.replace(/^--test-reporter=dot$/, '--test-reporter=tap')),
  }),
};

function throughScript(tool: string, option: string): Naming {
  return (run, before) => {
    const { argv, env } = run;
    const program = baseName(argv[0] ?? '');
    const [script, other] = before.scripts;
    if (!/^(?:npm|pnpm|yarn)$/.test(program) || !script || other || argv.includes('exec'))
      return byOption(tool, option)(run, before);
    // A package manager adds arguments to the end of the script, so the runner must stand there.
    const words = simpleCommands(script).at(-1) ?? [];
    if (!namesTool(words, tool) || words.includes('--')) return null;
    return { env, argv: [...argv, ...(program === 'npm' && !argv.includes('--') ? ['--'] : []), option] };
  };
}
