import type { Seeding } from '../seeding.js';

export const seeds: Seeding[] = [
  {
    name: 'minitest',
    words: "minitest's seed",
    printedIn: (output) => /^Run options: .*--seed[ =](\d{1,20})\b/m.exec(output)?.[1],
    apply: (seed) => ({ exports: `export SEED=${seed}` }),
  },
];
