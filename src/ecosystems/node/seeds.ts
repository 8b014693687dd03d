import { guestPaths } from '../../support/guest-paths.js';
import { appendTo, type Seeding } from '../seeding.js';

export const seeds: Seeding[] = [
  runner('jest', '--seed', /^Seed: +(-?\d{1,20})$/m),
  runner('vitest', '--sequence.seed', /Running tests with seed "(-?\d{1,20})"/),
];

/** No variable gives these a seed, so a preloaded script adds the option once the runner itself starts. */
function runner(name: string, option: string, printed: RegExp): Seeding {
  const path = `${guestPaths.root}/${name}-seed.cjs`;
  const isRunner = String.raw`/\/${name}(\.m?js)?$/.test(process.argv[1])`;
  const hasSeed = `process.argv.some((word) => word.startsWith('${option}'))`;
  return {
    name,
    words: `${name}'s seed`,
    printedIn: (output) => printed.exec(output)?.[1],
    apply: (seed) => ({
      exports: appendTo('NODE_OPTIONS', `--require ${path}`),
      file: { path, content: `if (${isRunner} && !${hasSeed}) process.argv.push('${option}=${seed}');\n` },
    }),
    options: (seed) => [`${option}=${seed}`],
  };
}
