import type { Capsule } from '../capsule/schema.js';
import { seedings } from '../ecosystems/seeds.js';
import type { Factor } from './factor.js';
import type { Seeds } from './situation.js';

export const seed: Factor = {
  // A run draws its own, as the reporter's next would. The lab holds one only where that steadies a failure.
  read: () => ({ seeds: {} }),
  apply({ seeds = {} }, setup) {
    for (const { name, apply } of seedings) {
      const held = seeds[name];
      if (held === undefined) continue;
      const { exports, file } = apply(held);
      setup.enter.push(exports);
      if (file) setup.files.push({ ...file, mode: 0o755 });
    }
  },
  usual: () => ({}),
  differences: ({ seeds: good = {} }, { seeds: bad = {} }) =>
    seedings.flatMap(({ name, words }) => {
      const [one, other] = [good[name], bad[name]];
      if (one === undefined || other === undefined || one === other) return [];
      return {
        ...{ category: 'seed' as const, key: name, good: one, bad: other },
        words: { good: `${words} ${one}`, bad: `${words} ${other}` },
        undo: ({ seeds }) => ({ seeds: { ...seeds, [name]: one } }),
      };
    }),
  word: ({ seeds = {} }) => wordsForSeeds(seeds) || undefined,
  // A passing capsule has no output, so its seed is not known.
  facts: (capsule, other) => ({
    seed: capsule.command.failure && other.command.failure ? printedSeeds(capsule) : {},
  }),
  describe: (capsule) => wordsForSeeds(printedSeeds(capsule)) || undefined,
};

/** The seeds that the reporter's runners printed. */
export function printedSeeds({ command: { failure } }: Capsule): Seeds {
  const output = failure?.excerpt ?? failure?.outputTail ?? '';
  return Object.fromEntries(
    seedings.flatMap(({ name, printedIn }) => {
      const printed = printedIn?.(output);
      return printed === undefined ? [] : [[name, printed]];
    }),
  );
}

/** The names of the seeds that these runtimes draw without printing them. */
export function hiddenSeeds(runtimes: string[], env: Record<string, string>): string[] {
  return seedings
    .filter(
      ({ hidden }) =>
        hidden && runtimes.includes(hidden.runtime) && !/^\d+$/.test(env[hidden.variable] ?? ''),
    )
    .map(({ name }) => name);
}

function wordsForSeeds(seeds: Seeds): string {
  return seedings
    .flatMap(({ name, words }) => (name in seeds ? `${words} ${seeds[name]}` : []))
    .join(' and ');
}
